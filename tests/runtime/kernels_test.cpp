// Each kernel against the scalar definition of its site, bit for bit.

#include "kernels/kernels.hpp"

#include "kernels/layout.hpp"
#include "runtime/test_units.hpp"

namespace ganglion::test::kernels_test {
namespace {

struct kernel_probe : unit_type {
  using unit_type::unit_type;

  weighted_sum sum{this, "sum"};
  squared_distance apart{this, "apart"};
  state<float> factor{this, "factor"};
  state<float> summed{this, "summed"};
  state<float> measured{this, "measured"};

  void define() override {
    process("probe")
        .run([this](unit u) {
          summed[u] = sum[u];
          measured[u] = apart[u];
        })
        .then(sum.learn(factor, 0.25F, 0.5F))
        .then(apart.pull(factor));
  }
};

struct shape {
  std::size_t sources;
  std::size_t units;
  std::size_t lanes;
  bool is_sparse;
  std::uint64_t zeros_in_100 = 0;  ///< Among the inputs.
};

/// One unit, by the definitions.
struct plain_unit {
  std::vector<std::uint32_t> sources;
  std::vector<float> sum_weights;
  std::vector<float> apart_weights = sum_weights;
  std::vector<float> velocities = std::vector<float>(sources.size());

  void step(std::span<const float> x, std::span<const float> factors, std::vector<float>& summed,
            std::vector<float>& measured) {
    const std::size_t lanes = factors.size();
    const auto input = [&](std::size_t lane, std::size_t j) {
      return x[lane * x.size() / lanes + sources[j]];
    };
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      float& sum = summed.emplace_back();
      float& distance = measured.emplace_back();
      for (std::size_t j = 0; j < sources.size(); ++j) {
        sum = std::fma(input(lane, j), sum_weights[j], sum);
        const float difference = input(lane, j) - apart_weights[j];
        distance = std::fma(difference, difference, distance);
      }
    }
    for (std::size_t j = 0; j < sources.size(); ++j) {
      float gradient = 0;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        gradient = std::fma(input(lane, j), factors[lane], gradient);
        apart_weights[j] =
            std::fma(factors[lane], input(lane, j) - apart_weights[j], apart_weights[j]);
      }
      velocities[j] = std::fma(0.5F, velocities[j], -0.25F / static_cast<float>(lanes) * gradient);
      sum_weights[j] += velocities[j];
    }
  }
};

void compare_with_definition(const shape& size, const simd_target& simd) {
  std::vector<plain_unit> plain;
  std::vector<pattern::edge> edges;
  std::vector<float> all_weights;
  for (std::uint32_t target = 0; target < size.units; ++target) {
    std::vector<std::uint32_t> sources;
    for (std::uint32_t source = 0; source < size.sources; ++source) {
      if (!size.is_sparse || scramble(target * 1000 + source) % 3 != 0) {
        sources.push_back(source);
        edges.push_back({source, target});
      }
    }
    plain.push_back({sources, random_floats(sources.size(), target)});
    std::ranges::copy(plain.back().sum_weights, std::back_inserter(all_weights));
  }
  // Whole panels of zeros and single ones, since those take paths of their own.
  auto factors = random_floats(size.units * size.lanes, 99);
  for (std::size_t index = 0; index < factors.size(); ++index) {
    factors[index] *= index / size.lanes / 64 == 1 || index == 2 ? 0.0F : 1.0F;
  }

  registry types;
  types.units.add<kernel_probe>("probe", "");
  network net;
  const layer_id probes = net.add({"probes", "probe", size.units});
  const channel_id rows = net.feed<float>("row", size.sources);
  pattern::any wiring;
  if (size.is_sparse) {
    wiring = pattern::edges{std::make_shared<decltype(edges)>(edges)};
  }
  net.connect({rows, probes, "sum", wiring});
  net.connect({rows, probes, "apart", wiring});
  net.reserve_lanes(size.lanes);
  host running(net, {}, types, 1, {.threads = 1, .simd = simd});
  running.set_lanes(size.lanes);
  running.assign(probes, "factor", field_values::of(factors, size.lanes));
  field_values weights = running.gather(probes, "sum.weights");
  std::ranges::copy(std::as_bytes(std::span(all_weights)), weights.bytes.begin());
  running.assign(probes, "sum.weights", weights);
  running.assign(probes, "apart.weights", weights);

  constexpr std::uint64_t steps = 3;
  const auto x_at = [&](std::uint64_t step) {
    auto x = random_floats(size.sources * size.lanes, 500 + step);
    for (std::size_t at = 0; at < x.size(); ++at) {
      x[at] *= scramble(step << 32U | at) % 100 < size.zeros_in_100 ? 0.0F : 1.0F;
    }
    return x;
  };
  running.repeat({.phases = {{{probes}}},
                  .feeders = {feeder::of<float>(
                      rows, [&](auto step, auto x) { std::ranges::copy(x_at(step), x.begin()); })}},
                 steps);

  std::map<std::string, std::vector<float>> wanted;
  for (std::uint64_t step = 0; step < steps; ++step) {
    wanted.clear();
    const auto x = x_at(step);
    for (std::size_t index = 0; index < size.units; ++index) {
      plain[index].step(x, std::span(factors).subspan(index * size.lanes, size.lanes),
                        wanted["summed"], wanted["measured"]);
      std::ranges::copy(plain[index].sum_weights, std::back_inserter(wanted["sum.weights"]));
      std::ranges::copy(plain[index].apart_weights, std::back_inserter(wanted["apart.weights"]));
    }
  }
  for (const auto& field : wanted) {
    INFO(field.first);
    CHECK(same_bits(read(running, probes, field.first), field.second));
  }
}

TEST_CASE("sites give the bits of their definitions on every SIMD target") {
  for (const simd_target& simd : simd_targets()) {
    for (const shape size : {shape{1, 1, 1, false},
                             {5, 3, 2, false},
                             {7, 17, 1, false},
                             {19, 245, 1, false},
                             {301, 37, 7, false},
                             {13, 115, 11, false},
                             {9, 16, 1, true},
                             {31, 45, 3, true},
                             {64, 16, 8, false, 97},
                             {203, 245, 37, false, 80},
                             {131, 64, 64, false, 55},
                             {70, 128, 70, false, 90}}) {
      INFO(simd.name, ": ", size.sources, " sources, ", size.units, " units, ", size.lanes,
           " lanes");
      compare_with_definition(size, simd);
    }
  }
}

TEST_CASE("terms of 0 still count where they change a sum") {
  constexpr std::size_t sources = 70;
  constexpr std::size_t units = 128;
  constexpr std::size_t lanes = 8;
  constexpr float tiny = 1e-30F;  // Its square rounds to 0.
  constexpr float infinity = std::numeric_limits<float>::infinity();
  struct odd_case {
    float first_input;
    float weight;
    float last_weight;
  };
  for (const simd_target& simd : simd_targets()) {
    for (const odd_case odd : {odd_case{-tiny, tiny, tiny},
                               {-tiny, tiny, -tiny},
                               {1, 1, infinity},
                               {std::numeric_limits<float>::quiet_NaN(), 1, 1}}) {
      std::vector<float> x(lanes * sources);
      x.front() = odd.first_input;
      const auto chain = [&](std::size_t terms, std::size_t step, std::size_t first) {
        float sum = 0;
        for (std::size_t t = 0; t < terms; ++t) {
          sum = std::fma(x[first + t * step], t + 1 < terms ? odd.weight : odd.last_weight, sum);
        }
        return sum;
      };
      INFO(simd.name, ": ", odd.first_input, " and ", odd.last_weight);
      aligned_vector<float> weights(units * sources, odd.weight);
      for (std::size_t panel = 1; panel <= units / panel_units; ++panel) {
        std::fill_n(&weights[(panel * sources - 1) * panel_units], panel_units, odd.last_weight);
      }
      const index_range panels{0, units / panel_units};
      std::vector<float> sums(lanes * units);
      simd.kernels->accumulate_dense(summand::product, {weights.data(), sources, panels},
                                     {x.data(), sources}, {sums.data(), lanes, units});
      CHECK(same_bits(std::array{sums.front(), sums.back()},
                      std::array{chain(sources, 1, 0), chain(sources, 1, (lanes - 1) * sources)}));

      std::vector<float> factors(lanes * units, odd.weight);
      std::fill(factors.end() - units, factors.end(), odd.last_weight);
      std::ranges::fill(weights, -0.0F);
      simd.kernels->descend_dense({weights.data(), sources, panels}, nullptr, {x.data(), sources},
                                  {{factors.data(), lanes, units}, 1, 0});
      CHECK(same_bits(std::array{weights.front(), weights.back()},
                      std::array{chain(lanes, sources, 0), chain(lanes, sources, sources - 1)}));
    }
  }
}

/// Each unit's chain of fused multiply-adds, from what the net says that its connections are.
std::vector<float> sums_by_definition(simulation& net, projection_id joining, layer_id sources) {
  const field_values x = net.read(sources, "y");
  const connection_list all = net.list_connections(joining);
  std::vector<float> sums(net.net().at(net.net().at(joining).target).size);
  for (std::size_t at = 0; at < all.weights.size(); ++at) {
    float& sum = sums[all.targets[at]];
    sum = std::fma(x.as<float>()[all.sources[at]], all.weights[at], sum);
  }
  return sums;
}

TEST_CASE("sparse sums keep their bits when there are more sources than the cache holds") {
  const registry types = test_types();
  network net;
  const layer_id sources = net.add({"sources", "adder", 600'000, {}, {{"y", uniform{-1, 1}}}});
  // Two tiles, of which the second is cut short. They read two bands of sources.
  const layer_id cells = net.add({"cells", "adder", 27'003});
  const projection_id joining =
      net.connect({net.output(sources, "y"), cells, "in", pattern::chance{3e-5}, uniform{-1, 1}});
  for (const simd_target& simd : {simd_targets().front(), simd_targets().back()}) {
    simulation running(net, {}, types, 1, {.simd = simd});
    const auto sums = [&] {
      const field_values values = running.read(cells, "in");
      return std::vector(values.as<float>().begin(), values.as<float>().end());
    };
    const std::vector<float> as_built = sums();
    const std::vector<float> wanted = sums_by_definition(running, joining, sources);
    CHECK(same_bits(as_built, wanted));
    // To read the weights has put them back into rows. They are sorted again when they have rested.
    for (int pass = 0; pass < 34; ++pass) {
      REQUIRE(same_bits(sums(), wanted));
    }
    for (const std::uint32_t member : {5U, 20'000U}) {
      const std::uint32_t source = running.sources_of(joining, member).at(1);
      running.edit({edit::disconnect{{{sources, source}, {cells, member}}}});
    }
    const std::vector<float> edited = sums();
    CHECK_FALSE(same_bits(edited, wanted));
    CHECK(same_bits(edited, sums_by_definition(running, joining, sources)));
  }
}

TEST_CASE("sparse sums keep their bits in the larger tiles that millions of sources get") {
  const registry types = test_types();
  network net;
  const layer_id sources = net.add({"sources", "adder", 3'200'000, {}, {{"y", uniform{-1, 1}}}});
  const layer_id cells = net.add({"cells", "adder", 75'000});
  const projection_id joining =
      net.connect({net.output(sources, "y"), cells, "in", pattern::fan_in{64}, uniform{-1, 1}});
  simulation running(net, {}, types, 1);
  const field_values sums = running.read(cells, "in");
  CHECK(same_bits(sums.as<float>(), sums_by_definition(running, joining, sources)));
}

TEST_CASE("sparse sums keep the order of a list whose sources do not rise") {
  constexpr std::uint32_t source_count = 500'000;
  std::vector<pattern::edge> edges(480'000);
  for (std::uint32_t index = 0; index < edges.size(); ++index) {
    edges[index] = {static_cast<std::uint32_t>(scramble(index) % source_count), index % 16'000};
  }
  const registry types = test_types();
  network net;
  const layer_id sources = net.add({"sources", "adder", source_count, {}, {{"y", uniform{-1, 1}}}});
  const layer_id cells = net.add({"cells", "adder", 16'000});
  const projection_id joining = net.connect(
      {net.output(sources, "y"), cells, "in", pattern::edges::of(edges), uniform{-1, 1}});
  simulation running(net, {}, types, 1);
  const field_values sums = running.read(cells, "in");
  CHECK(same_bits(std::vector(sums.as<float>().begin(), sums.as<float>().end()),
                  sums_by_definition(running, joining, sources)));
}

/// Compares a unit's sums over whole weights and inputs with the chain of fused multiply-adds.
void compare_whole_numbers(const simd_target& simd, std::size_t lanes, float weight_scale,
                           float input_scale, float last_input) {
  constexpr std::size_t size = 381;
  const auto whole = [](std::vector<float> values, float scale) {
    for (float& value : values) {
      value = std::floor(std::fabs(value) * scale) - std::floor(scale / 4);
    }
    return values;
  };
  const auto weights = whole(random_floats(size * size, 1), weight_scale);
  auto x = whole(random_floats(size * lanes, 2), input_scale);
  x.back() = last_input;
  std::vector<float> wanted(size * lanes);
  for (std::size_t cell = 0; cell < wanted.size(); ++cell) {
    for (std::size_t source = 0; source < size; ++source) {
      const float w = source == cell / lanes ? 0 : weights[source * size + cell / lanes];
      wanted[cell] = std::fma(x[source * lanes + cell % lanes], w, wanted[cell]);
    }
  }
  const registry types = test_types();
  network net;
  const layer_id cells = net.add({"cells", "adder", size});
  net.connect({net.output(cells, "y"), cells, "in", pattern::others{}, list_of(weights)});
  net.reserve_lanes(lanes);
  host running(net, {}, types, 1, {.threads = 1, .simd = simd});
  running.set_lanes(lanes);
  running.assign(cells, "y", field_values::of(x, lanes));
  // The second pass finds that the weights have rested.
  CHECK(same_bits(read(running, cells, "in"), wanted));
  CHECK(same_bits(read(running, cells, "in"), wanted));
  running.assign(cells, "in.weights",
                 field_values::of(std::vector<float>(size * (size - 1)), size - 1));
  CHECK(same_bits(read(running, cells, "in"), std::vector<float>(wanted.size())));
}

TEST_CASE("small whole numbers give the same bits as floats, and so do those just beyond") {
  for (const simd_target& simd : simd_targets()) {
    INFO(simd.name);
    compare_whole_numbers(simd, 1, 100, 9, 1);
    compare_whole_numbers(simd, 11, 100, 9, 1);
    compare_whole_numbers(simd, 7, 160, 20, -64);  // The most that bytes take.
    compare_whole_numbers(simd, 7, 160, 20, 65);
    compare_whole_numbers(simd, 7, 100, 150, -127);
    compare_whole_numbers(simd, 7, 100, 9, 128);
    compare_whole_numbers(simd, 7, 900, 9, 1);
    compare_whole_numbers(simd, 2, 100, 9, 0.1F);
    compare_whole_numbers(simd, 1, 9, 9, 40'000);
    compare_whole_numbers(simd, 2, 30'000, 99, 1);  // Sums pass 2^24, and round.
  }
}

/// Changes a share of the inputs before each pass, to values of at most `input_max` in size.
void compare_mended_sums(const simd_target& simd, std::size_t lanes, float weight_max,
                         float input_max) {
  constexpr std::size_t size = 381;
  const auto whole = [](std::vector<float> values, float greatest) {
    for (float& value : values) {
      value = std::clamp(std::round(1.5F * value * greatest), -greatest, greatest) + 0.0F;
    }
    return values;
  };
  auto weights = whole(random_floats(size * size, 1), weight_max);
  const registry types = test_types();
  network net;
  const layer_id cells = net.add({"cells", "adder", size});
  net.connect({net.output(cells, "y"), cells, "in", pattern::complete{}, uniform{-1, 1}});
  net.reserve_lanes(lanes);
  host running(net, {}, types, 1, {.threads = 1, .simd = simd});
  running.set_lanes(lanes);
  running.assign(cells, "in.weights", field_values::of(weights, size));
  std::vector<float> x(size * lanes);
  std::uint64_t pass = 0;
  for (const std::uint64_t percent : {100, 0, 3, 10, 0, 1, 90, 5, 5, 5}) {
    const auto fresh = whole(random_floats(x.size(), 10 + ++pass), input_max);
    for (std::size_t at = 0; at < x.size(); ++at) {
      x[at] = scramble(pass << 32U | at) % 100 < percent ? fresh[at] : x[at];
    }
    if (pass == 8) {
      std::ranges::reverse(weights);
      running.assign(cells, "in.weights", field_values::of(weights, size));
    }
    std::vector<float> wanted(x.size());
    for (std::size_t cell = 0; cell < wanted.size(); ++cell) {
      for (std::size_t source = 0; source < size; ++source) {
        wanted[cell] = std::fma(x[source * lanes + cell % lanes],
                                weights[cell / lanes * size + source], wanted[cell]);
      }
    }
    running.assign(cells, "y", field_values::of(x, lanes));
    INFO("pass ", pass, " with weights to ", weight_max, " and inputs to ", input_max);
    REQUIRE(same_bits(read(running, cells, "in"), wanted));
  }
}

TEST_CASE("sums of whole numbers are the same when few of their inputs have changed") {
  for (const simd_target& simd : simd_targets()) {
    INFO(simd.name);
    compare_mended_sums(simd, 1, 127, 1);
    compare_mended_sums(simd, 5, 127, 16);
    compare_mended_sums(simd, 2, 127, 64);  // A change would not fit a byte.
    compare_mended_sums(simd, 2, 900, 9);
    compare_mended_sums(simd, 1, 2, 20'000);  // Nor this 16 bits.
    compare_mended_sums(simd, 1, 4'000, 11);  // A sum is exact in a float, but not every change.
  }
}

TEST_CASE("rows that several threads copy reach their lanes") {
  constexpr std::size_t width = 1000;
  constexpr std::size_t lanes = 37;
  const std::vector<float> table = random_floats(50 * width, 3);
  const auto row_at = [&](std::uint64_t step, std::size_t lane) {
    return std::span(table).subspan(scramble(step * lanes + lane) % 50 * width, width);
  };
  const registry types = test_types();
  network net;
  const layer_id cells = net.add({"cells", "adder", 8});
  const channel_id rows = net.feed<float>("row", width);
  net.connect({rows, cells, "in", pattern::complete{}, uniform{-1, 1}});
  net.connect({net.output(cells, "y"), cells, "in", pattern::one_to_one{}});  // All steps count.
  net.reserve_lanes(lanes);
  const auto digest_with = [&](const feeder& source, std::size_t threads) {
    host running(net, {make_ring(4)}, types, 1, {.threads = threads});
    running.set_lanes(lanes);
    running.repeat({.phases = {{{cells}}}, .feeders = {source}}, 30);
    return running.digest();
  };
  const feeder by_rows = feeder::of_rows<float>(rows, row_at);
  const std::uint64_t wanted = digest_with(
      feeder::of<float>(rows,
                        [&](std::uint64_t step, std::span<float> values) {
                          for (std::size_t lane = 0; lane < lanes; ++lane) {
                            std::ranges::copy(row_at(step, lane), &values[lane * width]);
                          }
                        }),
      1);
  CHECK(digest_with(by_rows, 1) == wanted);
  CHECK(digest_with(by_rows, 4) == wanted);
}

TEST_CASE("a feeder's rows are checked, and shared by the lanes of a shared feed, on any clock") {
  const std::vector<float> table{1, 2, 3, 4, 5};
  const registry types = test_types();
  network net;
  const layer_id cells = net.add({"cells", "adder", 1});
  const channel_id rows = net.shared_feed<float>("row");
  net.connect({rows, cells, "in", pattern::complete{}, 1.0F});
  net.reserve_lanes(3);
  for (const clock_kind clock : {clock_kind::seeded, clock_kind::simulated}) {
    const auto sums_with = [&](std::size_t width) {
      host running(net, {.nodes = make_ring(1), .costs = costs{.update = 1}}, types, 1);
      running.set_lanes(3);
      const auto row_at = [&](std::uint64_t step, std::size_t lane) {
        return std::span(table).subspan(step + lane, width);
      };
      running.repeat({.phases = {{{cells}}},
                      .timing = {.clock = clock},
                      .feeders = {feeder::of_rows<float>(rows, row_at)}},
                     2);
      return read(running, cells, "y");
    };
    CHECK(sums_with(1) == std::vector<float>(3, table[1] + 1));
    for (const std::size_t width : {0, 2}) {
      check_holds(message_of<input_error>([&] { sums_with(width); }),
                  {"row", "rows of 1 value", "one of " + std::to_string(width)});
    }
  }
}

TEST_CASE("sums of bytes that all pull one way do not overflow") {
  constexpr std::size_t size = 700;
  const registry types = test_types();
  for (const float weight : {127.0F, -127.0F}) {
    for (const float x : {1.0F, -1.0F, 3.0F, -16.0F}) {
      network net;
      const layer_id cells = net.add({"cells", "adder", size, {}, {{"y", x}}});
      net.connect({net.output(cells, "y"), cells, "in", pattern::complete{},
                   list_of(std::vector(size * size, weight))});
      for (const simd_target& simd : simd_targets()) {
        host running(net, {}, types, 1, {.threads = 1, .simd = simd});
        read(running, cells, "in");
        CHECK(read(running, cells, "in") == std::vector(size, size * weight * x));
      }
    }
  }
}

struct associator : unit_type {
  using unit_type::unit_type;

  weighted_sum in{this, "in"};
  output<float> y{this, "y"};
  state<float> factor{this, "factor"};

  void define() override { process("store").reads_only().then(in.associate(factor, 0.3F)); }
};

TEST_CASE("patterns of whole numbers are stored with the bits of floats, and so are those beyond") {
  constexpr std::size_t size = 275;
  constexpr std::size_t lanes = 301;
  registry types;
  types.units.add<associator>("associator", "");
  const auto whole = [](std::uint64_t seed, float greatest) {
    std::vector<float> values = random_floats(size * lanes, seed);
    for (float& value : values) {
      value = std::min(greatest, std::floor(std::fabs(value) * 3 * greatest)) *
                  (value < 0 ? -1.0F : 1.0F) +
              0.0F;
    }
    return values;
  };
  for (const auto& [x_max, factor_max] :
       {std::pair(1.0F, 1.0F), {16.0F, 127.0F}, {17.0F, 1.0F}, {1.0F, 128.0F}, {1.5F, 1.0F}}) {
    const auto x = whole(1, x_max);
    const auto factors = whole(2, factor_max);
    std::vector<float> wanted;
    for (std::size_t cell = 0; cell < size * size; ++cell) {
      float sum = 0;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        sum = std::fma(x[cell % size * lanes + lane], factors[cell / size * lanes + lane], sum);
      }
      wanted.push_back(0.25F + 0.3F * sum);
    }
    network net;
    const layer_id cells = net.add({"cells", "associator", size});
    net.connect({net.output(cells, "y"), cells, "in", pattern::complete{}, 0.25F});
    net.reserve_lanes(lanes);
    for (const simd_target& simd : simd_targets()) {
      INFO(simd.name, " ", x_max, " ", factor_max);
      host running(net, {}, types, 1, {.threads = 1, .simd = simd});
      running.set_lanes(lanes);
      running.assign(cells, "y", field_values::of(x, lanes));
      running.assign(cells, "factor", field_values::of(factors, lanes));
      running.repeat(everyone(1), 1);
      CHECK(same_bits(read(running, cells, "in.weights"), wanted));
    }
  }
}

TEST_CASE("a velocity that dies away reaches zero instead of staying denormal") {
  registry types;
  types.units.add<kernel_probe>("probe", "");
  for (const std::size_t units : {1, 20}) {
    network net;
    const layer_id probes = net.add({"probes", "probe", units});
    net.connect({net.constant(1), probes, "sum"});
    host running(net, {}, types, 1);
    running.assign(probes, "sum.velocity", field_values::of(std::vector(units, 2e-38F)));
    running.repeat(everyone(1), 1);
    CHECK(read(running, probes, "sum.velocity") == std::vector(units, 0.0F));
  }
}

TEST_CASE("the winner is the lowest member among equals and never NaN") {
  std::vector<float> values(1177, 5);
  values[0] = values[40] = NAN;
  values[537] = values[538] = values[1176] = -2;
  network net;
  const layer_id cells = net.add({"cells", "input", values.size(), {}, {{"y", list_of(values)}}});
  std::vector<std::uint32_t> winners;
  plan step = everyone(1);
  for (const char* type : {"argmin", "argmax"}) {
    step.watchers.push_back(
        watcher::of<extreme>(net.reduce(net.output(cells, "y"), type),
                             [&](auto, auto heard) { winners.push_back(heard[0].member); }));
  }
  for_each(all_rigs(), [&](const rig& where) {
    winners.clear();
    host(net, where.hardware, builtin_types(), 1, where.options).repeat(step, 1);
    std::ranges::sort(winners);
    CHECK(winners == std::vector<std::uint32_t>{1, 537});
  });
}

}  // namespace
}  // namespace ganglion::test::kernels_test
