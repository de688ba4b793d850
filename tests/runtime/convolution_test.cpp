#include <cmath>

#include <ganglion/simulation.hpp>
#include <ganglion/unit.hpp>

#include "helpers/experiments.hpp"

namespace ganglion::test::convolution_test {
namespace {

struct sparse_source : unit_type {
  using unit_type::unit_type;

  event_output y{this, "y"};
  property next{this, "next"};

  void define() override {
    process("update").run([this](unit u) { y[u] = next[u]; });
  }
};

TEST_CASE("a convolution of events gives the bits of a plain loop on every target") {
  registry types = builtin_types();
  types.units.add<sparse_source>("sparse", "");
  const pattern::convolution shape{2, 2, 9, {5, 3, 3, 2, 1, 1}, {6, 6, 2, 1, 2, 2}};
  std::vector<float> x = random_floats(4 * 5 * 6, 1);
  std::ranges::replace_if(
      x, [](float value) { return value < 0.5F; }, 0.0F);
  const std::vector<float> weights = random_floats(18 * 2 * 3 * 2, 2);
  network net;
  const layer_id from = net.add({"from", "sparse", x.size(), {}, {{"next", list_of(x)}}});
  const layer_id to = net.add({"to", "linear", 18 * 3 * 6});
  net.connect({net.constant(0.3F), to, "in"});
  net.connect({.source = net.output(from, "y"),
               .target = to,
               .input = "in",
               .pattern = shape,
               .weights = list_of(weights),
               .shared_as = "kernels"});

  std::vector<float> wanted(net.at(to).size, 0.3F);
  for (std::size_t index = 0; index < wanted.size() * 12; ++index) {
    const auto target = static_cast<int>(index / 12);
    const auto tap = static_cast<int>(index % 12);
    const int row = target / 6 % 3 * 2 + tap / 2 % 3 - 1;
    const int col = target % 6 + tap % 2 * 2 - 2;
    if (row >= 0 && row < 5 && col >= 0 && col < 6) {
      const int channel = target / (9 * 18) * 2 + tap / 6;
      wanted[target] = std::fma(x[(channel * 5 + row) * 6 + col], weights[target / 18 * 12 + tap],
                                wanted[target]);
    }
  }
  for (const simd_target& target : simd_targets()) {
    for (const std::size_t pes : {1, 5, 64}) {
      simulation running(net, {.nodes = make_ring(pes)}, types, 1, {.threads = 2, .simd = target});
      running.advance(update_all(net), 2);
      std::vector<float> found(wanted.size());
      running.read_flat(to, "y", std::as_writable_bytes(std::span(found)));
      CHECK(same_bits(found, wanted));
    }
  }
}

}  // namespace
}  // namespace ganglion::test::convolution_test
