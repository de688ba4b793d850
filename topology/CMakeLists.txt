find_library(GANGLION_METIS_LIBRARY metis REQUIRED)

ganglion_library(topology
  bill.cpp chart.cpp collectives.cpp cost_model.cpp costs.cpp extended_hypercube.cpp faults.cpp
  hypercube.cpp link_table.cpp mesh.cpp min_cut.cpp own_topology.cpp path_finder.cpp placement.cpp
  routes.cpp searched_routes.cpp seating.cpp slot_placement.cpp slot_table.cpp spreading.cpp
  topology.cpp weighted_graph.cpp)
target_link_libraries(ganglion_topology
  PUBLIC ganglion::support
  PRIVATE Boost::headers Threads::Threads ${GANGLION_METIS_LIBRARY})
