#include "nil/host/saved_nets.hpp"

#include <ganglion/checkpoint.hpp>

namespace ganglion::nil {

namespace {

constexpr auto network_entry = "nil.network_hash";

}  // namespace

void remember_net(memo& notes, live_nodes& nodes, const program& whole) {
  std::uint64_t hash = whole.network_hash;
  notes(network_entry, hash);
  nodes.remember(notes);
}

std::optional<std::string> save_net(live_nodes& nodes, const program& whole,
                                    const std::filesystem::path& file) try {
  nodes.states().flush();
  const setting model =
      setting::table({{"kind", "nil"}, {"net", std::to_string(whole.network_hash)}});
  return write_checkpoint(
      file, {.experiment = setting::table({{"model", model}}),
             .net = nodes.states().net().save(),
             .progress = memo::taken_by([&](memo& notes) { remember_net(notes, nodes, whole); })});
} catch (const std::runtime_error& error) {
  throw fault{error.what()};
}

void load_net(live_nodes& nodes, const program& whole, const std::filesystem::path& file) try {
  checkpoint saved = read_checkpoint(file);
  std::optional<std::uint64_t> hash;
  memo::give_back(saved.progress, [&](memo& notes) { notes(network_entry, hash); });
  if (hash != whole.network_hash) {
    throw fault{file.string() +
                " was not saved by a program with the same link statements and functions"};
  }
  host& net = nodes.states().net();
  saved.net.steps = net.steps();  // They count this run's work.
  nodes.states().forget();
  net.restore(saved.net);
  memo::give_back(saved.progress, [&](memo& notes) { nodes.remember(notes); });
} catch (const input_error& error) {
  throw fault{error.what()};
}

}  // namespace ganglion::nil
