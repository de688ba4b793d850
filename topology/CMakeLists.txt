find_library(GANGLION_METIS_LIBRARY metis REQUIRED)

ganglion_library(topology)
target_link_libraries(ganglion_topology
  PUBLIC ganglion::support
  PRIVATE Boost::headers Threads::Threads ${GANGLION_METIS_LIBRARY})
