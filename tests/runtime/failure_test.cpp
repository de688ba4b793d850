#include "runtime/test_units.hpp"

namespace ganglion::test::failure_test {
namespace {

struct fragile : unit_type {
  using unit_type::unit_type;

  weighted_sum in{this, "in"};
  output<float> y{this, "y"};

  void define() override {
    process("count").run([this](unit u) {
      if (++y[u] == 3 && member(u) == 4) {
        throw std::domain_error("three is too many");
      }
    });
  }
};

network loop_of(const std::string& type) {
  network net;
  const layer_id cells = net.add({"cells", type, 6});
  net.connect({net.output(cells, "y"), cells, "in"});
  return net;
}

TEST_CASE("guards that wait for each other end the run and say what they lack") {
  const registry types = test_types();
  for_each(all_rigs(), types, [&](const rig& where) {
    host running(loop_of("relay"), where.hardware, types, 1, where.options);
    check_holds(
        message_of<run_error>([&] { running.repeat(everyone(1), UINT32_MAX); }),
        {"deadlock", "step 1", "unit 0 of layer 'cells' waits for a fresh 'in' to run 'pass'"});
  });
}

TEST_CASE("an actor that dies ends the run and is named with those who waited for it") {
  registry types;
  types.units.add<fragile>("fragile", "");
  for_each(both_grains(), [&](const rig& where) {
    host running(loop_of("fragile"), where.hardware, types, 1, where.options);
    check_holds(message_of<run_error>([&] { running.repeat(everyone(1), UINT32_MAX); }),
                {"PE 2 failed: in layer 'cells', the process 'count' of the type 'fragile' threw "
                 "an exception: three is too many",
                 "PE 0 waits in tick 2 for 'cells.y' from PE"});
    check_holds(message_of<run_error>([&] { running.digest(); }), {"already failed"});
  });
}

TEST_CASE("a run that is asked to stop does so between steps") {
  const registry types = test_types();
  network net;
  const layer_id cells = net.add({"cells", "adder", 9});
  net.connect({net.output(cells, "y"), cells, "in", pattern::one_to_one{}});
  for_each(both_grains(), [&](rig where) {
    int asked = 0;
    where.options.should_stop = [&] { return ++asked >= 5; };
    host running(net, where.hardware, types, 1, where.options);
    CHECK_THROWS_AS(running.repeat(everyone(1), UINT32_MAX), interrupted);
    CHECK(read(running, cells, "y") == std::vector(9, static_cast<float>(running.steps())));
  });
}

TEST_CASE("a description that does not fit together is refused with its remedy") {
  const registry types = test_types();
  const auto fault = [&](const std::function<void(network&, layer_id)>& spoil) {
    network net;
    spoil(net, net.add({"cells", "adder", 3}));
    return message_of([&] { const host running(net, {}, types, 1); });
  };
  check_holds(fault([](auto& net, auto) {
                net.add({"more", "addre", 1});
              }),
              {"did you mean 'adder'?"});
  check_holds(fault([](auto& net, auto cells) { net.output(cells, "z"); }),
              {"layer 'cells'", "no field 'z'"});
  check_holds(fault([](network& net, auto cells) {
                net.connect({net.feed<int>("n", 1), cells, "in"});
              }),
              {"another type"});
  check_holds(fault([](auto& net, auto cells) {
                net.connect({net.constant(1), cells, "in", pattern::one_to_one{}});
              }),
              {"equal sizes"});
  check_holds(
      fault([](auto& net, auto) {
        const layer_id huge = net.add({"huge", "adder", 10'000'000});
        net.connect({net.output(huge, "y"), huge, "in", pattern::complete{}, uniform{0, 1}});
      }),
      {"1e+14 connections", "make it smaller"});
  check_holds(message_of([&] { test_types().units.add<adder>("adder", ""); }),
              {"is taken", "'adder'"});
}

}  // namespace
}  // namespace ganglion::test::failure_test
