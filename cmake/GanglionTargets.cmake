# Warnings and sanitizers, for this project's own targets alone.
function(ganglion_configure target)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
    -Wno-missing-field-initializers $<$<BOOL:${GANGLION_WERROR}>:-Werror>)
  if(CMAKE_UNITY_BUILD)
    # A batch includes its sources, so GCC takes their private types for a header's.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
  if(GANGLION_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(${target} PRIVATE ${sanitizers} -fno-omit-frame-pointer)
    # With sanitizers GCC takes an empty std::optional for unset. The release build still warns.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PRIVATE ${sanitizers})
  endif()
endfunction()

# For a target that is installed. To leave room for another RUNPATH, CMake would pad that of the
# build with empty entries, and the loader takes those for the current folder.
function(ganglion_link_as_installed target runpath)
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH ${runpath} INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
endfunction()

# One folder's library, ganglion::NAME. Only its include/ is visible from outside. It is shared, so
# that a program and its plug-ins have one copy between them.
function(ganglion_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")  # That is a program of its own.
  add_library(ganglion_${name} SHARED ${sources})
  add_library(ganglion::${name} ALIAS ganglion_${name})
  set_target_properties(ganglion_${name} PROPERTIES
    EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} VISIBILITY_INLINES_HIDDEN ON
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  ganglion_link_as_installed(ganglion_${name} "$ORIGIN")
  target_sources(ganglion_${name} PUBLIC FILE_SET HEADERS BASE_DIRS include)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/ganglion/*.hpp)
  target_sources(ganglion_${name} PUBLIC FILE_SET HEADERS FILES ${headers})
  # Native NIL code looks for the headers where they would be installed.
  foreach(header IN LISTS headers)
    cmake_path(RELATIVE_PATH header OUTPUT_VARIABLE below)
    cmake_path(GET below PARENT_PATH folder)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    file(CREATE_LINK ${header} ${PROJECT_BINARY_DIR}/${below} SYMBOLIC)
  endforeach()
  target_include_directories(ganglion_${name} PRIVATE .)
  # Calls within a library are then as direct as in a program.
  target_compile_options(ganglion_${name} PRIVATE -fno-semantic-interposition)
  target_link_options(ganglion_${name} PRIVATE LINKER:-Bsymbolic-functions)
  target_link_libraries(ganglion_${name} PRIVATE fmt::fmt)
  ganglion_configure(ganglion_${name})
endfunction()
