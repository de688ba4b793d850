find_library(GANGLION_CSV_LIBRARY csv REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

ganglion_library(io)
target_link_libraries(ganglion_io
  PUBLIC ganglion::support
  PRIVATE Boost::headers nlohmann_json::nlohmann_json PkgConfig::minizip PkgConfig::utf8proc
          tomlplusplus::tomlplusplus ZLIB::ZLIB ${GANGLION_CSV_LIBRARY})
target_link_libraries(ganglion_io PRIVATE ${CMAKE_DL_LIBS})

if(GANGLION_NIR)
  pkg_check_modules(hdf5 REQUIRED IMPORTED_TARGET hdf5)
  add_executable(ganglion_read_hdf5 hdf5_reader/main.cpp)
  set_target_properties(ganglion_read_hdf5 PROPERTIES
    OUTPUT_NAME ganglion-read-hdf5 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  target_compile_features(ganglion_read_hdf5 PRIVATE cxx_std_20)
  target_link_libraries(ganglion_read_hdf5 PRIVATE nlohmann_json::nlohmann_json PkgConfig::hdf5)
  # A sanitizer would not fit its limit of memory.
  block()
    set(GANGLION_SANITIZE OFF)
    ganglion_configure(ganglion_read_hdf5)
  endblock()
  add_dependencies(ganglion_io ganglion_read_hdf5)
  if(GANGLION_INSTALL)
    install(TARGETS ganglion_read_hdf5 RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
endif()
