#include <ganglion/control.hpp>
#include <ganglion/session.hpp>

#include "helpers/workers.hpp"
#include "runtime/test_units.hpp"

namespace ganglion::test::session_test {
namespace {

network counter() {
  network net;
  const layer_id id = net.add({"count", "adder", 2});
  net.connect({net.output(id, "y"), id, "in", pattern::one_to_one{}});
  return net;
}

struct calls {
  int entered = 0;
  int left = 0;
};

/// It asks the net at every step and remembers nothing, so it could not be replayed.
class asking_model final : public model {
public:
  explicit asking_model(calls& seen) : seen_(&seen) {}

  network describe() override { return counter(); }

  void run(host& net) override {
    ++seen_->entered;
    const std::shared_ptr<void> on_leaving(nullptr, [this](void*) { ++seen_->left; });
    while (read(net, layer_id{0}, "y").front() < 100) {
      net.repeat(everyone(1), 10);
    }
  }

  findings evaluate(host& /*net*/) override { return {}; }

private:
  calls* seen_;
};

struct paused_run {
  calls seen;
  registry types = [this] {
    registry made = test_types();
    made.models.add("asking", "",
                    [this](model_setup&) { return std::make_unique<asking_model>(seen); });
    return made;
  }();
  experiment trial{parse_toml("model.kind = 'asking'"), types};
  std::optional<session> steered{std::in_place, trial, run_options()};

  float count() { return steered->simulation().read(layer_id{0}, "y").as<float>().front(); }
};

TEST_CASE_FIXTURE(paused_run,
                  "a paused model is suspended and goes on from the net as it then is") {
  for (int step = 1; step <= 25; ++step) {
    steered->advance(1);
    REQUIRE(count() == static_cast<float>(step));
  }
  steered->simulation().advance(everyone(1), 50);
  steered->simulation().edit({edit::add{layer_id{0}}});
  std::jthread([&] { steered->advance(); }).join();
  CHECK(steered->has_ended());
  CHECK(steered->steps() == 50);
  CHECK(count() == 100);
  CHECK(seen.entered == 1);
}

TEST_CASE_FIXTURE(paused_run, "a model that is left suspended runs its destructors and no step") {
  steered->advance(3);
  CHECK(steered->is_under_way());
  CHECK(seen.left == 0);
  steered.reset();
  CHECK(seen.left == 1);
}

TEST_CASE("a host that catches up refuses to say how many units fired") {
  const registry types = test_types();
  host net(counter(), {}, types, 1);
  net.return_to({.first_step = 5, .steps = 1});
  net.repeat(everyone(1), 5);
  check_holds(message_of([&] { net.last_updates(); }), {"remember its own place"});
  net.repeat(everyone(1), 1);
  CHECK(net.last_updates() == 2);
  CHECK(net.steps() == 6);
}

TEST_CASE("a worker in the host's own process gives the same bits and takes edits") {
  const registry types = test_types();
  const auto digest_on = [&](const machine& hardware) {
    simulation net(counter(), hardware, types, 1);
    net.advance(everyone(1), 3);
    net.edit({edit::connect{{{layer_id{0}, 0}, {layer_id{0}, 1}}}});
    net.advance(everyone(1), 3);
    CHECK(net.read(layer_id{0}, "y").as<float>().back() == 18);
    return net.digest();
  };
  worker helper(types, {.address = endpoint::in_process(), .threads = 1});
  const std::jthread serving([&] { helper.serve_one_run(); });
  CHECK(digest_on({.nodes = make_ring(2), .workers = {helper.address()}}) == digest_on({}));
}

}  // namespace
}  // namespace ganglion::test::session_test
