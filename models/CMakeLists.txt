find_package(ZLIB REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

ganglion_library(models
  backprop/backprop_model.cpp backprop/perceptron.cpp backprop/task.cpp
  backprop/training_findings.cpp
  boltzmann/boltzmann_model.cpp boltzmann/boltzmann_net.cpp
  colouring/colouring_model.cpp colouring/graph.cpp
  data/adjacency.cpp data/arff.cpp data/array_table.cpp data/binary_array.cpp data/categories.cpp
  data/columns.cpp data/counted_edges.cpp data/dataset.cpp data/delimited.cpp data/dialect.cpp
  data/edge_file.cpp data/edge_list.cpp data/fann.cpp data/header.cpp data/idx.cpp
  data/inline_table.cpp data/input_file.cpp data/labels.cpp data/lrn.cpp data/matrix_market.cpp
  data/networkx.cpp data/npy.cpp data/numbers.cpp data/outline.cpp data/placement_file.cpp
  data/portion.cpp data/random_rows.cpp data/recipe.cpp data/records.cpp data/row_order.cpp
  data/scaling.cpp data/signs.cpp data/table.cpp data/text.cpp
  memories/bam_model.cpp memories/hopfield_model.cpp memories/recall_findings.cpp
  network/built_net.cpp network/connect_table.cpp network/layer_table.cpp network/net_tables.cpp
  network/network_model.cpp network/units.cpp network/value_settings.cpp
  nil/nil_model.cpp
  nil/code/interpreter.cpp nil/code/maths_functions.cpp
  nil/compiler/expression_compiler.cpp nil/compiler/function.cpp nil/compiler/library.cpp
  nil/compiler/link_compiler.cpp nil/compiler/manipulation_compiler.cpp nil/compiler/program.cpp
  nil/compiler/scope.cpp nil/compiler/statement_compiler.cpp
  nil/host/data_files.cpp nil/host/director.cpp nil/host/pacer.cpp nil/host/saved_nets.cpp
  nil/net/fitting.cpp nil/net/listing.cpp nil/net/live_nodes.cpp nil/net/netlist.cpp
  nil/net/node_builder.cpp nil/net/node_states.cpp
  nil/syntax/lexer.cpp nil/syntax/source.cpp nil/syntax/token_reader.cpp
  nil/units/layer_unit.cpp nil/units/node_unit.cpp nil/units/process_runner.cpp
  recurrent/patterns.cpp recurrent/recurrent_model.cpp recurrent/recurrent_net.cpp
  recurrent/slab_layout.cpp
  som/initial_map.cpp som/lattice.cpp som/map_findings.cpp som/som_model.cpp
  answers.cpp matrices.cpp models.cpp old_defaults.cpp run_table.cpp scoring.cpp)
target_link_libraries(ganglion_models
  PUBLIC ganglion::runtime
  PRIVATE Boost::headers ZLIB::ZLIB PkgConfig::utf8proc ${GANGLION_CSV_LIBRARY})
