# CAF 0.17 ships no CMake package. Defines CAF::core, CAF::io and CAF::openssl.
find_path(CAF_INCLUDE_DIR caf/actor_system.hpp)
set(modules core io openssl)
foreach(module IN LISTS modules)
  find_library(CAF_${module}_LIBRARY caf_${module})
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(CAF
  REQUIRED_VARS CAF_core_LIBRARY CAF_io_LIBRARY CAF_openssl_LIBRARY CAF_INCLUDE_DIR)

foreach(module IN LISTS modules)
  if(CAF_FOUND AND NOT TARGET CAF::${module})
    add_library(CAF::${module} UNKNOWN IMPORTED)
    set_target_properties(CAF::${module} PROPERTIES
      IMPORTED_LOCATION ${CAF_${module}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${CAF_INCLUDE_DIR})
  endif()
endforeach()
