ganglion_library(runtime
  actors/actor_share.cpp actors/engine.cpp actors/scheduler.cpp
  checkpoints/checkpoint_file.cpp checkpoints/checkpointer.cpp checkpoints/contents.cpp
  checkpoints/durable_file.cpp checkpoints/identity.cpp checkpoints/memo.cpp
  description/blueprint.cpp description/edited.cpp description/measure.cpp description/network.cpp
  description/pattern_rows.cpp description/placing.cpp description/processes.cpp
  description/program.cpp description/schema.cpp description/slice.cpp description/slot_plan.cpp
  description/wiring.cpp
  experiment/cost_settings.cpp experiment/experiment.cpp experiment/machine_settings.cpp
  experiment/model_setup.cpp experiment/session.cpp experiment/type_check.cpp
  experiment/worker_settings.cpp
  host/audience.cpp host/bookmarks.cpp host/conductor.cpp host/control.cpp host/cost_meter.cpp
  host/fields.cpp host/host.cpp host/instalments.cpp host/lead_meter.cpp host/live_net.cpp
  host/snapshots.cpp host/stepper.cpp host/surgeon.cpp
  nodes/exchange.cpp nodes/free_run.cpp nodes/inlet.cpp nodes/journal.cpp nodes/node.cpp
  nodes/outlet.cpp nodes/packet.cpp nodes/processor.cpp nodes/router.cpp nodes/running_minimum.cpp
  nodes/schedule.cpp nodes/share.cpp nodes/transposition.cpp
  observers/file_observer.cpp observers/filters.cpp observers/json_text.cpp observers/npz.cpp
  observers/observer_tables.cpp observers/recorded_field.cpp observers/recorder.cpp
  observers/statistics.cpp observers/timeline.cpp observers/trace.cpp
  remote/charter.cpp remote/crew.cpp remote/endpoint.cpp remote/engagement.cpp remote/gateway.cpp
  remote/messages.cpp remote/switchboard.cpp remote/tls.cpp remote/worker.cpp
  sites/bundles.cpp sites/kernels.cpp sites/reductions.cpp sites/shared_bundles.cpp
  sites/site_types.cpp sites/whole_weights.cpp
  units/actor.cpp units/block.cpp units/block_control.cpp units/query.cpp units/site_block.cpp
  units/unit.cpp units/unit_store.cpp units/work_meter.cpp
  plugin.cpp registry.cpp)
target_link_libraries(ganglion_runtime
  PUBLIC ganglion::topology
  PRIVATE Boost::headers CAF::core nlohmann_json::nlohmann_json OpenSSL::SSL
          PkgConfig::highway PkgConfig::minizip PkgConfig::xxhash Threads::Threads ${CMAKE_DL_LIBS})
# GCC 12 sees a read past the end in every move of a boost::container::small_vector.
target_compile_options(ganglion_runtime PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>)

file(GLOB public_headers ${PROJECT_SOURCE_DIR}/*/include/ganglion/*.hpp)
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

# Highway includes the first again for each target. The second alone reads Asio's headers.
set_source_files_properties(sites/kernels.cpp remote/switchboard.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
