// Adds a unit to a random net, or removes one, before each of some steps. It prints the seconds of
// one such edit, of a step and of building the net, as JSON. Usage: resizing UNITS

#include <chrono>
#include <iostream>

#include <ganglion/models.hpp>
#include <ganglion/simulation.hpp>

using namespace ganglion;

namespace {

template <class Work>
double seconds_for_each(std::uint32_t count, Work work) {
  const auto start = std::chrono::steady_clock::now();
  for (std::uint32_t round = 0; round < count; ++round) {
    work(round);
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / count;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    return 2;
  }
  const registry types = builtin_registry();
  network net;
  const layer_id cells = net.add({"cells", "tanh", std::stoul(argv[1])});
  net.connect({net.output(cells, "y"), cells, "in", pattern::fan_in{8}, uniform{-1, 1}});
  const plan step = update_all(net);
  std::optional<simulation> running;
  const auto with_a_step = [&](auto change) {
    return seconds_for_each(20, [&](std::uint32_t round) {
      running->edit(change(round));
      running->advance(step, 1);
    });
  };
  using edits = std::vector<edit::any>;
  std::cout << R"({"build": )"
            << seconds_for_each(
                   5, [&](auto) { running.emplace(net, machine{make_ring(2)}, types, 1); })
            << R"(, "step": )" << with_a_step([](auto) { return edits(); }) << R"(, "add": )"
            << with_a_step([&](auto) { return edits{edit::add{cells}}; }) << R"(, "remove": )"
            << with_a_step([&](std::uint32_t round) {
                 return edits{edit::remove{{cells, round}}};
               })
            << "}\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
