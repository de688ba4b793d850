// Edits patch a running net. These compare that with a net that is built as they leave it.

#include <random>

#include "runtime/test_units.hpp"

namespace ganglion::test::rewiring_test {
namespace {

constexpr layer_id cells{0};
constexpr layer_id learners{1};

/// Its site keeps a velocity beside each weight, which edits must keep too.
struct learner : unit_type {
  using unit_type::unit_type;

  weighted_sum in{this, "in"};
  output<float> y{this, "y"};
  output<float> half{this, "half"};

  void define() override {
    process("learn")
        .run([this](unit u) {
          y[u] = maths::tanh(in[u]);
          half[u] = y[u] / 2;
        })
        .then(in.learn(half, 0.01F, 0.5F));
  }
};

const registry& types() {
  static const registry all = [] {
    registry made = builtin_types();
    made.units.add<learner>("learner", "");
    return made;
  }();
  return all;
}

network every_store() {
  network net;
  net.add({"cells", "tanh", 70, {}, {{"y", uniform{-1, 1}}}});
  net.add({"learners", "learner", 37});
  const channel_id from_cells = net.output(cells, "y");
  const channel_id from_learners = net.output(learners, "y");
  net.connect({from_cells, cells, "in", pattern::neighbourhood{1}, 0.25F});
  net.connect({from_cells, learners, "in", pattern::fan_in{2}, normal{0, 1}});
  net.connect({from_learners, learners, "in", pattern::complete{}, normal{0, 0.1F}});
  net.connect({from_learners, cells, "in", pattern::chance{0.1}, normal{0, 1}, std::nullopt,
               slice::whole(70).part({0, 1}, {20, 55})});
  net.reserve_lanes(2);
  return net;
}

class random_editor {
public:
  explicit random_editor(host& net) : net_(&net) {}

  edit::any next() {
    const unit_ref target = any_unit();
    const std::size_t kind = below(20);
    if (kind == 0) {
      return edit::add{target.layer};
    }
    if (kind == 1) {
      return edit::remove{target};
    }
    if (kind < 10) {
      const unit_ref source = any_unit();
      return edit::connect{
          {source, target, "", source.layer == learners && kind == 2 ? "half" : "y"}, 0.5F};
    }
    const auto id = id_at<projection_id>(below(net_->net().projections().size()));
    const projection& cut = net_->net().at(id);
    const auto& output = std::get<channel::output>(net_->net().at(cut.source));
    const auto member = static_cast<std::uint32_t>(below(net_->net().at(cut.target).size));
    const std::vector<std::uint32_t> sources = net_->sources_of(id, member);
    return edit::disconnect{{{output.layer, sources.empty() ? 0 : sources[below(sources.size())]},
                             {cut.target, member},
                             "",
                             output.field}};
  }

private:
  std::size_t below(std::size_t count) { return random_() % count; }

  unit_ref any_unit() {
    const auto layer = id_at<layer_id>(below(2));
    return {layer, static_cast<std::uint32_t>(below(net_->net().at(layer).size))};
  }

  host* net_;
  std::mt19937 random_{1};
};

/// Of the projections that the net started with, by projection, target and source.
std::map<std::array<std::uint32_t, 3>, float> first_weights_of(host& net) {
  std::map<std::array<std::uint32_t, 3>, float> all;
  for (std::uint32_t index = 0; index < 4; ++index) {
    for (const std::uint32_t member :
         net.net().at(net.net().at(projection_id{index}).target).members()) {
      const std::vector<float> weights = net.weights_of(projection_id{index}, member);
      const std::vector<std::uint32_t> sources = net.sources_of(projection_id{index}, member);
      for (std::size_t j = 0; j < sources.size(); ++j) {
        all[{index, member, sources[j]}] = weights[j];
      }
    }
  }
  return all;
}

TEST_CASE("random edits give the same bits on every machine") {
  check_same_everywhere(types(), [](const rig& each) {
    host net(every_store(), each.hardware, types(), 1, each.options);
    net.set_lanes(2);
    random_editor edits(net);
    for (int round = 0; round < 30; ++round) {
      net.edit({edits.next(), edits.next()});
      net.repeat(everyone(2, {round % 3 == 0 ? mode::bounded : mode::synchronous, 2}), 2);
    }
    return net.digest();
  });
}

TEST_CASE("an edited net computes and sends and costs what one that is built so does") {
  const machine hardware{.nodes = make_torus(2, 3), .costs = costs{.operation = 1}};
  host net(every_store(), hardware, types(), 1, {.threads = 1});
  random_editor edits(net);
  for (int round = 0; round < 120; ++round) {
    INFO(round);
    const auto weights_before = first_weights_of(net);
    net.edit({edits.next()});
    REQUIRE(std::ranges::includes(weights_before, first_weights_of(net)));

    snapshot state = net.save();
    state.edits.clear();
    simulation built(net.net(), hardware, types(), 1, {.threads = 1});
    built.restore(state);
    const traffic before = net.traffic();
    net.repeat(everyone(2), 2);
    built.advance(everyone(2), 2);
    REQUIRE(net.digest() == built.digest());
    REQUIRE(net.traffic().bytes - before.bytes == built.traffic().bytes);
    REQUIRE(net.traffic().cost->operations - before.cost->operations ==
            built.traffic().cost->operations);
  }
}

TEST_CASE("a snapshot from before a feed was connected leaves that feed unread") {
  for_each(both_grains(), types(), [](const rig& each) {
    network description = every_store();
    const channel_id feed = description.feed<float>("unread", 1);
    host net(description, each.hardware, types(), 1, each.options);
    plan step = everyone(2);
    step.feeders = {feeder::of<float>(feed, [](std::uint64_t, std::span<float> x) { x[0] = 1; })};
    const snapshot before = net.save();
    net.repeat(step, 200);
    const std::uint64_t unedited = net.digest();
    net.edit({edit::connect{{.target = {cells, 0}, .channel = feed}}});
    net.repeat(step, 2);
    net.restore(before);
    net.repeat(step, 200);
    CHECK(net.digest() == unedited);
  });
}

TEST_CASE("a connection spawns no actor and a new unit only those of its layer") {
  host net(every_store(), {.nodes = make_ring(3), .grain = grain::unit}, types(), 1);
  const std::size_t at_first = net.actors().spawned;
  net.edit(
      {edit::connect{{{cells, 0}, {learners, 30}}}, edit::disconnect{{{cells, 4}, {cells, 5}}}});
  CHECK(net.actors().spawned == at_first);
  net.edit({edit::add{learners}});
  CHECK(net.actors().spawned == at_first + 2 * 38);
}

}  // namespace
}  // namespace ganglion::test::rewiring_test
