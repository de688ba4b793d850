// A net that grows and prunes itself, to keep one unit for each cluster in a stream of points.
//
// Each unit stands at a point, and the nearest one moves toward each new point. If even the nearest
// is far off, it has a child take that point. A unit that has not been the nearest for long removes
// itself. The host only feeds points: first from four clusters, and then from two of them.

#include <iostream>

#include <ganglion/host.hpp>
#include <ganglion/unit.hpp>

using namespace ganglion;

namespace {

struct point {
  float x;
  float y;
};

struct settler : unit_type {
  using unit_type::unit_type;

  signal<point> seen{this, "seen"};
  signal<extreme> nearest{this, "nearest"};
  output<float> distance{this, "distance"};
  state<float> x{this, "x"};
  state<float> y{this, "y"};
  state<float> idle_steps{this, "idle_steps"};
  editor net{this};

  void define() override {
    process("measure").run([this](unit u) {
      const float across = seen[u].x - x[u];
      const float down = seen[u].y - y[u];
      distance[u] = std::sqrt(across * across + down * down);
    });
    process("adapt").posts_only().run([this](unit u) {
      if (nearest[u].member != member(u)) {
        if (++idle_steps[u] > 50) {
          net.remove(u, net.self(u));
        }
      } else if (distance[u] > 1) {
        net.add(u, net.self(u).layer, {{"x", seen[u].x}, {"y", seen[u].y}});
      } else {
        x[u] += 0.1F * (seen[u].x - x[u]);
        y[u] += 0.1F * (seen[u].y - y[u]);
        idle_steps[u] = 0;
      }
    });
  }
};

}  // namespace

int main() try {
  registry types;
  types.units.add<settler>("settler", "Stands for a cluster");

  network net;
  const layer_id cells = net.add({"cells", "settler", 1});
  const channel_id points = net.shared_feed<point>("points");
  net.connect({points, cells, "seen"});
  net.connect({net.reduce(net.output(cells, "distance"), "argmin"), cells, "nearest"});
  host running(net, {make_ring(3)}, types, /*seed=*/1);

  const randomness scatter(1, "scatter");
  for (const std::uint64_t clusters : {4, 2}) {
    const auto draw_point = [&](std::uint64_t step, std::span<point> next) {
      const std::uint64_t cluster = step % clusters;
      next[0] = {(cluster % 2 == 0 ? 3.0F : -3.0F) + scatter.uniform({0, step}) / 2,
                 (cluster < 2 ? 3.0F : -3.0F) + scatter.uniform({1, step}) / 2};
    };
    running.repeat({.phases = {{{cells, "measure"}}, {{cells, "adapt"}}},
                    .feeders = {feeder::of<point>(points, draw_point)}},
                   200);
    std::cout << clusters << " clusters: members";
    for (const std::uint32_t member : running.net().at(cells).members()) {
      std::cout << ' ' << member;
    }
    std::cout << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
