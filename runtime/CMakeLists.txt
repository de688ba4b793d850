ganglion_library(runtime)
target_link_libraries(ganglion_runtime
  PUBLIC ganglion::io ganglion::topology
  PRIVATE Boost::context CAF::core cereal::cereal nlohmann_json::nlohmann_json OpenSSL::SSL
          PkgConfig::highway PkgConfig::xxhash Threads::Threads ${CMAKE_DL_LIBS})
# GCC 12 sees a read past the end in every move of a boost::container::small_vector.
target_compile_options(ganglion_runtime PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>)

file(GLOB public_headers
  ${PROJECT_SOURCE_DIR}/*/include/ganglion/*.hpp ${PROJECT_SOURCE_DIR}/*/include/ganglion/*/*.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
set(headers_hash "")
foreach(header IN LISTS public_headers)
  file(SHA1 ${header} one_hash)
  string(SHA1 headers_hash "${headers_hash}${one_hash}")
endforeach()
string(SUBSTRING ${headers_hash} 0 8 headers_hash)
configure_file(version.hpp.in include/ganglion/version.hpp @ONLY)
target_sources(ganglion_runtime PUBLIC FILE_SET HEADERS
  BASE_DIRS ${CMAKE_CURRENT_BINARY_DIR}/include
  FILES ${CMAKE_CURRENT_BINARY_DIR}/include/ganglion/version.hpp)

file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/presets/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${presets})
set(preset_files "")
foreach(preset IN LISTS presets)
  cmake_path(GET preset STEM name)
  file(READ ${preset} text)
  string(APPEND preset_files "\npreset_file{\"${name}\", R\"toml(${text})toml\"},")
endforeach()
configure_file(experiment/preset_files.hpp.in generated/preset_files.hpp @ONLY)
target_include_directories(ganglion_runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

# Highway includes the first again for each target. The others alone read Asio's and cereal's headers.
set_source_files_properties(kernels/kernels.cpp transport/socket_transport.cpp protocol/messages.cpp
  timekeeping/stored_state.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(GANGLION_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
  add_library(ganglion_mpi MODULE transport/mpi/main.cpp)
  set_target_properties(ganglion_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  ganglion_link_as_installed(ganglion_mpi "$ORIGIN")
  target_compile_features(ganglion_mpi PRIVATE cxx_std_20)
  target_include_directories(ganglion_mpi PRIVATE .)
  target_link_libraries(ganglion_mpi PRIVATE MPI::MPI_CXX)
  ganglion_configure(ganglion_mpi)
  add_dependencies(ganglion_runtime ganglion_mpi)
  if(GANGLION_INSTALL)
    install(TARGETS ganglion_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
endif()
