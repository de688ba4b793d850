#include "helpers/rigs.hpp"

#include <fmt/format.h>

#include "helpers/experiments.hpp"
#include "helpers/workers.hpp"

namespace ganglion::test {

namespace {

rig make_rig(const std::string& keys, run_options options, std::size_t workers = 0) {
  const setting file = parse_toml("machine = { " + keys + " }");
  parameters reader(*file.find("machine"));
  return {keys, read_machine(reader, builtin_types(), 1), std::move(options), workers};
}

}  // namespace

std::string rig::name() const {
  return fmt::format("{}; {} threads, {}, delivery seed {}", table, options.threads,
                     options.simd.name, options.delivery_seed.value_or(0));
}

std::uint64_t recorder::lead_max(std::size_t units) const {
  std::vector<std::uint64_t> counts(units);
  std::uint64_t lead = 0;
  for (std::size_t index = 0; index < fires.size(); ++index) {
    CHECK(++counts.at(index_of(fires[index].unit)) == fires[index].step);
    if (index + 1 == fires.size() || fires[index + 1].tick != fires[index].tick) {
      lead = std::max(lead, std::ranges::max(counts) - std::ranges::min(counts));
    }
  }
  CHECK(std::ranges::is_sorted(fires));
  return lead;
}

const std::vector<rig>& all_rigs() {
  static const std::vector<rig> rigs = [] {
    std::vector<rig> made{
        make_rig("pes = 1", {.threads = 1}),
        make_rig("pes = 5, placement = 'cyclic'", {.threads = 2}),
        make_rig("topology = 'grid', rows = 2, cols = 3, placement = 'random'", {.threads = 3}),
        make_rig("topology = 'torus', rows = 3, cols = 3", {.threads = 1}),
        make_rig("topology = 'extended-hypercube', k = 2, levels = 2", {.threads = 2}),
        make_rig("topology = 'grid', rows = 3, cols = 3, placement = 'min-cut', "
                 "failed_pes = [0], failed_links = [[4, 5]]",
                 {.threads = 2}),
        make_rig("topology = 'hypercube', dimension = 2, grain = 'unit'", {.threads = 2}),
        make_rig("topology = 'extended-hypercube', k = 1, levels = 2, placement = 'cyclic'",
                 {.threads = 1}, 2),
        make_rig("topology = 'grid', rows = 2, cols = 3, failed_pes = [1], grain = 'unit'",
                 {.threads = 2}, 1)};
    for (const simd_target& simd : simd_targets()) {
      made.push_back(make_rig("pes = 2", {.threads = 1, .simd = simd}));
    }
    for (const std::uint64_t seed : {1, 2, 3}) {
      made.push_back(make_rig(
          fmt::format("topology = 'extended-hypercube', k = 1, levels = 3, placement = 'random', "
                      "grain = '{}'",
                      seed == 3 ? "unit" : "pe"),
          {.delivery_seed = seed}));
    }
    return made;
  }();
  return rigs;
}

const std::vector<rig>& both_grains() {
  static const std::vector<rig> rigs{make_rig("pes = 3", {.threads = 2}),
                                     make_rig("pes = 3, grain = 'unit'", {.threads = 2})};
  return rigs;
}

void for_each(const std::vector<rig>& rigs, const std::function<void(const rig&)>& body) {
  for_each(rigs, builtin_types(), body);
}

void for_each(const std::vector<rig>& rigs, const registry& types,
              const std::function<void(const rig&)>& body) {
  for (rig each : rigs) {
    const worker_threads workers(each.workers, types);
    if (each.workers > 0) {
      each.hardware.workers = workers.addresses();
      each.table += ", workers = " + workers.listed();
    }
    INFO(each.name());
    body(each);
  }
}

std::uint64_t check_same_everywhere(const std::function<std::uint64_t(const rig&)>& digest_on) {
  return check_same_everywhere(builtin_types(), digest_on);
}

std::uint64_t check_same_everywhere(const registry& types,
                                    const std::function<std::uint64_t(const rig&)>& digest_on) {
  std::optional<std::uint64_t> first;
  for_each(all_rigs(), types, [&](const rig& each) {
    const std::uint64_t digest = digest_on(each);
    first = first.value_or(digest);
    CHECK(digest == *first);
  });
  return first.value();
}

}  // namespace ganglion::test
