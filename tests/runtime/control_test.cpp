#include <numeric>

#include <ganglion/control.hpp>

#include "runtime/test_units.hpp"

namespace ganglion::test::control_test {
namespace {

using floats = std::vector<float>;
using members = std::vector<std::uint32_t>;
constexpr layer_id cells{0};

/// Each unit reads the one before it, and the first reads nothing.
network chain(const std::string& type, std::size_t size, setting parameters = {}) {
  network net;
  net.add({"cells", type, size, std::move(parameters)});
  const slice all = net.at(cells).shape();
  net.connect({net.output(cells, "y"), cells, "in", pattern::one_to_one{}, 1.0F,
               all.part({0, 1}, {0, size - 1}), all.part({0, 1}, {1, size})});
  return net;
}

TEST_CASE("a micro-step updates one unit and a round of them is a step") {
  const registry types = test_types();
  for_each(both_grains(), [&](const rig& each) {
    host net(chain("adder", 4), each.hardware, types, 1, each.options);
    net.micro_step(everyone(1, {mode::serial}));
    net.micro_step(everyone(1, {mode::serial}));
    CHECK(read(net, cells, "y") == floats{1, 2, 0, 0});
    CHECK(net.steps() == 0);

    const plan shuffled = everyone(1, {mode::random_serial});
    host whole(chain("stochastic", 9), {}, types, 1);
    host by_units(chain("stochastic", 9), each.hardware, types, 1, each.options);
    whole.repeat(shuffled, 3);
    for (int turn = 0; turn < 27; ++turn) {
      by_units.micro_step(shuffled);
    }
    CHECK(by_units.steps() == 3);
    CHECK(by_units.digest() == whole.digest());
  });
}

TEST_CASE("a clamped unit keeps its value and keeps its readers' guards fed") {
  const registry types = test_types();
  check_same_everywhere(types, [&](const rig& each) {
    host net(chain("relay", 5), each.hardware, types, 1, each.options);
    clamp(net, cells, members{0, 3}, "y", floats{7, -1});
    net.repeat(everyone(1), 6);
    CHECK(read(net, cells, "y") == floats{7, 7, 7, -1, -1});
    release(net, cells, members{3});
    net.repeat(everyone(1), 2);
    CHECK(read(net, cells, "y") == floats(5, 7));
    check_holds(message_of([&] { clamp(net, cells, members{5}); }), {"no member 5"});
    return net.digest();
  });
}

TEST_CASE("a reset brings back the first state and keeps the weights") {
  const registry types = test_types();
  network description;
  description.add({"cells", "adder", 6, {}, {{"y", uniform{-1, 1}}}});
  description.connect(
      {description.output(cells, "y"), cells, "in", pattern::complete{}, uniform{-1, 1}});
  for_each(both_grains(), [&](const rig& each) {
    host net(description, each.hardware, types, 1, each.options);
    const floats first = read(net, cells, "y");
    net.assign(cells, "in.weights", field_values::of(floats(36, 0.5F), 6));
    net.repeat(everyone(1), 3);
    const std::uint64_t after_three = net.digest();
    clamp(net, cells, members{2});
    net.reset();
    CHECK(read(net, cells, "y") == first);
    net.repeat(everyone(1), 3);
    CHECK(net.digest() == after_three);
  });
}

TEST_CASE("a shake disturbs units by its temperature and alike on every machine") {
  network description;
  const layer_id real = description.add({"real", "linear", 300});
  const layer_id binary = description.add({"binary", "threshold", 300});
  const layer_id held = description.add({"held", "input", 3});
  check_same_everywhere([&](const rig& each) {
    host net(description, each.hardware, builtin_types(), 1, each.options);
    const std::uint64_t calm = net.digest();
    net.shake(0);
    CHECK(net.digest() == calm);
    clamp(net, real, members{0});
    net.shake(2);
    const floats y = read(net, real, "y");
    CHECK(y[0] == 0);
    CHECK(std::sqrt(std::inner_product(y.begin(), y.end(), y.begin(), 0.0) / 299) ==
          doctest::Approx(2).epsilon(0.1));
    // 300 sigmoid(-1/2) is 113.
    CHECK(std::abs(std::ranges::count(read(net, binary, "y"), 1.0F) - 113) < 25);
    CHECK(read(net, held, "y") == floats(3, 0));
    return net.digest();
  });
}

TEST_CASE("a fixpoint is found in every mode and only when no turn would change anything") {
  const registry types = test_types();
  for (const timing how : {timing{},
                           {mode::serial},
                           {mode::random_serial},
                           {mode::bounded, 5},
                           {mode::asynchronous}}) {
    for_each(both_grains(), [&](const rig& each) {
      host net(chain("adder", 8), each.hardware, types, 3, each.options);
      CHECK_FALSE(net.is_settled(everyone(1)));
      CHECK(read(net, cells, "y") == floats(8, 0));
      const relaxation end = relax(net, everyone(1, how), 500, until::fixpoint);
      CHECK(end.course == course::fixpoint);
      CHECK(end.steps <= 8 * (1 + net.lead_max()));
      CHECK(net.steps() <= *end.steps + 1);
      CHECK(read(net, cells, "y") == floats{1, 2, 3, 4, 5, 6, 7, 8});
    });
  }
}

TEST_CASE(
    "a unit that flips for ever is never settled whatever its state looks like between steps") {
  const registry types = test_types();
  network flipper;
  flipper.add({"cells", "adder", 1, setting::table({{"gain", -1}})});
  flipper.connect({flipper.output(cells, "y"), cells, "in"});
  host lockstep(flipper, {}, types, 1);
  const relaxation cycle = relax(lockstep, everyone(1), 300, until::fixpoint);
  CHECK(cycle.course == course::cycle);
  CHECK(cycle.period == 2);
  host drifting(flipper, {}, types, 1);
  CHECK(relax(drifting, everyone(1, {mode::asynchronous}), 300, until::fixpoint).course ==
        course::moving);
  CHECK(drifting.steps() == 300);
}

TEST_CASE("a stochastic unit is settled only if it says so") {
  const auto course_of = [](const setting& parameters) {
    network net = chain("stochastic", 5, parameters);
    net.at(cells).initial["threshold"] = -3.0F;
    host running(net, {make_ring(2)}, builtin_types(), 1);
    return relax(running, everyone(1), 50, until::fixpoint).course;
  };
  CHECK(course_of({}) == course::moving);
  CHECK(course_of(setting::table({{"settled", 0.9}})) == course::fixpoint);
  CHECK(course_of(setting::table({{"settled", 0.99}})) == course::moving);
}

}  // namespace
}  // namespace ganglion::test::control_test
