# The package that Debian's NumPy is for, unless another interpreter is asked for.
if(NOT DEFINED Python_EXECUTABLE AND EXISTS /usr/bin/python3)
  set(Python_EXECUTABLE /usr/bin/python3)
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED)

option(GANGLION_WHEEL "Install with the package's folder as the prefix, for pip" OFF)
set(package ${PROJECT_BINARY_DIR}/python/ganglion)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
add_library(ganglion_python_core OBJECT ${sources})
set_target_properties(ganglion_python_core PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(ganglion_python_core PUBLIC ganglion_frontend pybind11::module Python::Module)
ganglion_configure(ganglion_python_core)

function(ganglion_python_module target folder)
  Python_add_library(${target} MODULE WITH_SOABI)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_link_libraries(${target} PRIVATE ganglion_python_core)
  ganglion_configure(${target})
endfunction()

ganglion_python_module(ganglion_python ${package})
file(GLOB_RECURSE files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ganglion CONFIGURE_DEPENDS
  ganglion/*.py ganglion/*.pyi ganglion/py.typed)
foreach(file IN LISTS files)
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ganglion/${file} ${package}/${file} SYMBOLIC)
endforeach()

# The same module, but that it looks for the libraries where they are installed.
if(GANGLION_INSTALL)
  ganglion_python_module(ganglion_python_installed ${CMAKE_CURRENT_BINARY_DIR}/installed)
  add_dependencies(ganglion_python ganglion_python_installed)
  if(GANGLION_WHEEL)
    set(to_prefix .)
    install(CODE "set(home .)")
  else()
    set(to_prefix ../../../..)
    # Where Python looks under each prefix, which may be chosen only now.
    set(own lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
    install(CODE "
      set(home ${own}/site-packages/ganglion)
      if(CMAKE_INSTALL_PREFIX STREQUAL /usr)
        set(home lib/python3/dist-packages/ganglion)
      elseif(CMAKE_INSTALL_PREFIX STREQUAL /usr/local AND \"${Python_SITEARCH}\" MATCHES dist-packages)
        set(home ${own}/dist-packages/ganglion)
      endif()")
  endif()
  ganglion_link_as_installed(ganglion_python_installed "$ORIGIN/${to_prefix}/${CMAKE_INSTALL_LIBDIR}")
  # scripts/build makes the program alone, and that installs by itself.
  install(CODE "if(EXISTS \"$<TARGET_FILE:ganglion_python_installed>\")")
  install(TARGETS ganglion_python_installed LIBRARY DESTINATION "\${home}")
  install(DIRECTORY ganglion/ DESTINATION "\${home}" PATTERN __pycache__ EXCLUDE)
  install(CODE "endif()")
endif()
