add_executable(uneven_pes uneven_pes.cpp)
target_link_libraries(uneven_pes PRIVATE ganglion::runtime)
ganglion_configure(uneven_pes)

add_executable(bare_caf peers/bare_caf.cpp)
target_link_libraries(bare_caf PRIVATE CAF::core)
ganglion_configure(bare_caf)
