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
