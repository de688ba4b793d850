ganglion_library(models)
target_link_libraries(ganglion_models PUBLIC ganglion::runtime PRIVATE Boost::headers)
