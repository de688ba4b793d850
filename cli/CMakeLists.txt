find_package(CLI11 2.1 REQUIRED)
pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ganglion_cli OBJECT ${sources})
# These two alone read Beast's headers, which take long.
set_source_files_properties(monitor/client.cpp monitor/server.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)

target_include_directories(ganglion_cli PRIVATE .)

target_link_libraries(ganglion_cli PUBLIC
  ganglion_frontend Boost::headers CLI11::CLI11 PkgConfig::libedit Threads::Threads)
ganglion_configure(ganglion_cli)

add_executable(ganglion)
add_executable(ganglion::program ALIAS ganglion)
set_target_properties(ganglion PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(ganglion PRIVATE ganglion_cli)
ganglion_configure(ganglion)

# The same program, but that it looks for the libraries where they are installed.
if(GANGLION_INSTALL)
  add_executable(ganglion_installed)
  set_target_properties(ganglion_installed PROPERTIES OUTPUT_NAME ganglion EXPORT_NAME program)
  file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  ganglion_link_as_installed(ganglion_installed "$ORIGIN/${to_libraries}")
  target_link_libraries(ganglion_installed PRIVATE ganglion_cli)
  ganglion_configure(ganglion_installed)
  add_dependencies(ganglion ganglion_installed)
endif()
