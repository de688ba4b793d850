# cmake --install, find_package(ganglion) and the Debian package.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ganglion)
install(TARGETS ganglion_installed
  ganglion_support ganglion_io ganglion_topology ganglion_runtime ganglion_models
  EXPORT ganglion FILE_SET HEADERS INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
# The public headers need no other library, so the targets are the whole package.
install(EXPORT ganglion NAMESPACE ganglion:: FILE ganglionConfig.cmake
  DESTINATION ${package_folder})
write_basic_package_version_file(ganglionConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ganglionConfigVersion.cmake DESTINATION ${package_folder})

install(DIRECTORY docs examples presets DESTINATION ${CMAKE_INSTALL_DATADIR}/ganglion
  PATTERN "build*" EXCLUDE REGEX "examples/CMakeLists.txt$" EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/ganglion)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ganglion project")
set(CPACK_PACKAGE_DESCRIPTION
  "Runs neural networks as actors on a parallel machine that you describe.
It has the program, the C++ libraries with their headers, the Python package, and examples.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3-numpy)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, dataset-fashion-mnist, g++, python3-pynn")
include(CPack)
