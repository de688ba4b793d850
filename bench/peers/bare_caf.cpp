// The messages of the unit grain in CAF alone, with its own scheduler. Each carries one number.
// Usage: OMP_NUM_THREADS=N bare_caf UNITS STEPS

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/scoped_actor.hpp>
#include <chrono>
#include <iostream>

namespace {

constexpr int hubs = 2;

/// Answers its hub when it has heard from both the hub and its site.
caf::behavior unit(caf::event_based_actor* self, const caf::actor& hub) {
  return {[self, hub, heard = 0](float value) mutable {
    if (++heard % 2 == 0) {
      self->send(hub, value + 1);
    }
  }};
}

caf::behavior site(caf::event_based_actor* self, const caf::actor& owner) {
  return {[self, owner](float value) { self->send(owner, value); }};
}

caf::behavior hub(caf::event_based_actor* self, int units, int steps, const caf::actor& caller) {
  std::vector<caf::actor> members;
  for (int index = 0; index < units; ++index) {
    members.push_back(self->spawn<caf::linked>(unit, caf::actor(self)));
    members.push_back(self->spawn<caf::linked>(site, members.back()));
  }
  self->send(caller, 0.0F);
  // The caller's word starts the first step, and the last answer of each step starts the next.
  return {[=, missing = 1](float value) mutable {
    if (--missing > 0) {
      return;
    }
    if (steps-- == 0) {
      return self->send(caller, value);
    }
    missing = units;
    for (const caf::actor& member : members) {
      self->send(member, value);
    }
  }};
}

}  // namespace

int main(int argc, char** argv) try {
  const char* threads = std::getenv("OMP_NUM_THREADS");
  if (argc != 3 || threads == nullptr) {
    return 2;
  }
  caf::actor_system_config config;
  config.set("scheduler.max-threads", std::stoi(threads));
  caf::actor_system system(config);
  const caf::scoped_actor self(system);
  const auto await_hubs = [&] {
    for (int index = 0; index < hubs; ++index) {
      self->receive([](float) {});
    }
  };
  std::array<caf::actor, hubs> started;
  for (caf::actor& each : started) {
    each = system.spawn(hub, std::stoi(argv[1]) / hubs, std::stoi(argv[2]),
                        caf::actor_cast<caf::actor>(self));
  }
  await_hubs();
  const auto start = std::chrono::steady_clock::now();
  for (const caf::actor& each : started) {
    self->send(each, 0.0F);
  }
  await_hubs();
  std::cout << R"({"seconds": )"
            << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
            << "}\n";
  for (const caf::actor& each : started) {
    self->send_exit(each, caf::exit_reason::user_shutdown);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
