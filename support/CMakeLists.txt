ganglion_library(support)
target_link_libraries(ganglion_support PRIVATE PkgConfig::xxhash)
target_compile_features(ganglion_support PUBLIC cxx_std_20)
# Public, since users' unit types must give the same bits too. The last two change no value: they
# let the compiler vectorise loops that hold a square root or a choice.
target_compile_options(ganglion_support PUBLIC -ffp-contract=off -fno-math-errno -fno-trapping-math)
