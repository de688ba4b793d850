// The seeded modes, judged from their traces.

#include "runtime/test_units.hpp"

namespace ganglion::test::modes_test {
namespace {

constexpr std::size_t size = 13;
constexpr layer_id cells{0};
const std::vector<timing> timings{{mode::serial},
                                  {mode::random_serial},
                                  {mode::bounded, 1},
                                  {mode::bounded, 3},
                                  {mode::asynchronous}};

network loop_net(const std::vector<float>& weights) {
  network net;
  net.add({"cells", "adder", size, setting::table({{"gain", 0.25}})});
  net.connect({net.output(cells, "y"), cells, "in", pattern::complete{}, list_of(weights)});
  return net;
}

std::vector<float> replay(const std::vector<fire_event>& fires, const std::vector<float>& weights) {
  std::vector<float> seen(size);
  std::vector<float> y(size);
  std::uint64_t tick = 0;
  for (const fire_event& fired : fires) {
    if (std::exchange(tick, fired.tick) != fired.tick) {
      seen = y;
    }
    float sum = 0;
    for (std::size_t source = 0; source < size; ++source) {
      sum = std::fma(seen[source], weights[source * size + index_of(fired.unit)], sum);
    }
    y[index_of(fired.unit)] = 0.25F * sum + 1;
  }
  return y;
}

TEST_CASE("every seeded mode replays from its trace and has the same trace on every machine") {
  const registry types = test_types();
  const auto weights = random_floats(size * size, 1);
  for (const timing how : timings) {
    std::optional<std::vector<fire_event>> first;
    check_same_everywhere(types, [&](const rig& each) {
      recorder trace;
      host net(loop_net(weights), each.hardware, types, 5, trace.attached_to(each.options));
      net.repeat(everyone(1, how), 20);
      CHECK(same_bits(read(net, cells, "y"), replay(trace.fires, weights)));
      CHECK(read<std::uint64_t>(net, cells, ":fired") == std::vector<std::uint64_t>(size, 20));
      CHECK(net.lead_max() == trace.lead_max(size));
      CHECK((how.mode == mode::asynchronous ? net.lead_max() > 3
                                            : net.lead_max() == std::max(how.bound, 1U)));
      first = first.value_or(trace.fires);
      CHECK(trace.fires == *first);
      return net.digest();
    });
  }
}

TEST_CASE("bound 0 is the synchronous mode and each other seed or bound is a run of its own") {
  const registry types = test_types();
  const auto digest_of = [&](timing how, std::uint64_t seed) {
    host net(loop_net(random_floats(size * size, 1)), {}, types, seed);
    net.repeat(everyone(1, how), 3);
    return net.digest();
  };
  CHECK(digest_of({mode::bounded, 0}, 1) == digest_of({}, 1));
  CHECK(digest_of({mode::bounded, 1}, 1) != digest_of({}, 1));
  CHECK(digest_of({mode::bounded, 1}, 1) != digest_of({mode::bounded, 2}, 1));
  CHECK(digest_of({mode::bounded, 1}, 1) != digest_of({mode::bounded, 1}, 2));
}

TEST_CASE("a run that stops with units ahead resumes on another machine to the same bits") {
  const registry types = test_types();
  const network description = loop_net(random_floats(size * size, 2));
  plan step = everyone(1, {mode::bounded, 4});
  recorder whole_trace;
  host whole(description, {}, types, 1, whole_trace.attached_to({}));
  whole.repeat(step, 12);

  host first(description, both_grains()[0].hardware, types, 1);
  step.until = [&] { return first.steps() == 7; };
  CHECK(first.repeat(step, 12) == 7);
  CHECK(std::ranges::max(read<std::uint64_t>(first, cells, ":fired")) > 7);
  host second(description, both_grains()[1].hardware, types, 1);
  second.restore(first.save());
  second.repeat(everyone(1, {mode::bounded, 4}), 5);
  CHECK(second.digest() == whole.digest());
}

TEST_CASE("units that sit out a step are no deadlock but guards that starve still are") {
  const registry types = test_types();
  network lone;
  lone.add({"cells", "adder", 1});
  host patient(lone, {}, types, 1);
  CHECK(patient.repeat(everyone(1, {mode::asynchronous}), 3000) == 3000);

  network starved;
  starved.add({"cells", "relay", 30});
  starved.connect({starved.output(cells, "y"), cells, "in"});
  host stuck(starved, {make_ring(2)}, types, 1);
  check_holds(message_of<run_error>([&] {
                stuck.repeat(everyone(1, {mode::bounded, 3}), 1000000);
              }),
              {"deadlock", "a fresh 'in'"});
}

}  // namespace
}  // namespace ganglion::test::modes_test
