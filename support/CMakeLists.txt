find_library(GANGLION_CSV_LIBRARY csv REQUIRED)

ganglion_library(support
  cgroup.cpp error.cpp file_formats.cpp maths.cpp memory.cpp output_file.cpp parameters.cpp
  peer_user.cpp random.cpp setting.cpp wording.cpp)
target_link_libraries(ganglion_support PRIVATE PkgConfig::xxhash ${GANGLION_CSV_LIBRARY})
target_compile_features(ganglion_support PUBLIC cxx_std_20)
# Public, since users' unit types must give the same bits too. The last two change no value: they
# let the compiler vectorise loops that hold a square root or a choice.
target_compile_options(ganglion_support PUBLIC -ffp-contract=off -fno-math-errno -fno-trapping-math)
