ganglion_library(runtime
  actors/actor_share.cpp actors/engine.cpp actors/line_broker.cpp actors/scheduler.cpp
  actors/switchboard.cpp
  checkpoints/checkpoint_file.cpp checkpoints/checkpointer.cpp checkpoints/contents.cpp
  checkpoints/durable_file.cpp checkpoints/identity.cpp checkpoints/memo.cpp
  description/blueprint.cpp description/edited.cpp description/measure.cpp description/network.cpp
  description/pattern_rows.cpp description/placing.cpp description/processes.cpp
  description/program.cpp description/schema.cpp description/slice.cpp description/slot_plan.cpp
  description/wiring.cpp
  experiment/cost_settings.cpp experiment/experiment.cpp experiment/machine_settings.cpp
  experiment/model_setup.cpp experiment/session.cpp experiment/worker_settings.cpp
  host/bookmarks.cpp host/conductor.cpp host/control.cpp host/cost_meter.cpp host/event_queue.cpp
  host/fields.cpp host/host.cpp host/instalments.cpp host/lead_meter.cpp host/live_net.cpp
  host/snapshots.cpp host/stepper.cpp host/surgeon.cpp
  nodes/exchange.cpp nodes/free_run.cpp nodes/inlet.cpp nodes/journal.cpp nodes/node.cpp
  nodes/outlet.cpp nodes/packet.cpp nodes/processor.cpp nodes/router.cpp nodes/running_minimum.cpp
  nodes/schedule.cpp nodes/share.cpp nodes/transposition.cpp
  remote/charter.cpp remote/crew.cpp remote/endpoint.cpp remote/engagement.cpp remote/gateway.cpp
  remote/messages.cpp remote/worker.cpp
  sites/bundles.cpp sites/kernels.cpp sites/reductions.cpp sites/shared_bundles.cpp
  sites/site_types.cpp sites/whole_weights.cpp
  units/block.cpp units/block_control.cpp units/query.cpp units/site_block.cpp units/unit.cpp
  units/unit_store.cpp units/work_meter.cpp
  registry.cpp)
target_link_libraries(ganglion_runtime
  PUBLIC ganglion::topology
  PRIVATE Boost::headers CAF::core CAF::io CAF::openssl nlohmann_json::nlohmann_json OpenSSL::SSL
          PkgConfig::highway PkgConfig::xxhash Threads::Threads)
set_source_files_properties(registry.cpp PROPERTIES
  COMPILE_DEFINITIONS GANGLION_VERSION="${PROJECT_VERSION}")
# Highway includes this file again for each target.
set_source_files_properties(sites/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
