#include "output/result.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ganglion/detail/overloaded.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/version.hpp>

#include "output/settings.hpp"
#include "output/slots.hpp"
#include "output/traffic.hpp"

namespace ganglion::frontend {

namespace {

std::string in_hex(std::uint64_t digest) {
  return fmt::format("{:016x}", digest);
}

json timing_json(const timing& pace) {
  json result{{"mode", name_of(pace.mode)}};
  if (pace.mode == mode::bounded) {
    result["bound"] = pace.bound;
  }
  result["clock"] = name_of(pace.clock);
  return result;
}

std::string describe_timing(const timing& pace) {
  return fmt::format("{}{}{}", name_of(pace.mode),
                     pace.mode == mode::bounded ? fmt::format(" by {}", pace.bound) : "",
                     pace.clock != clock_kind::seeded
                         ? fmt::format(", on the {} clock", name_of(pace.clock))
                         : "");
}

fact as_fact(const finding& found) {
  std::string name = found.name;
  std::ranges::replace(name, '_', ' ');
  const auto list_briefly = [](const std::vector<std::string>& items) {
    constexpr std::size_t shown_max = 10;
    std::string text;
    for (std::size_t index = 0; index < std::min(items.size(), shown_max); ++index) {
      text += (index == 0 ? "" : ", ") + excerpt(items[index]);
    }
    return items.size() > shown_max ? fmt::format("{} and {} more", text, items.size() - shown_max)
                                    : text;
  };
  const auto list_numbers = [](const named_numbers& all) {
    constexpr std::size_t shown_max = 10;
    std::string text;
    for (const auto& [key, number] : std::span(all).first(std::min(all.size(), shown_max))) {
      text += fmt::format("{}{} {:.4g}", text.empty() ? "" : ", ", excerpt(key), number);
    }
    return all.size() > shown_max ? fmt::format("{} and {} more", text, all.size() - shown_max)
                                  : text;
  };
  return {name,
          std::visit(
              overloaded{list_numbers, [](double value) { return fmt::format("{:.4g}", value); },
                         list_briefly, [](const auto& value) { return fmt::format("{}", value); }},
              found.value)};
}

/// A score is worth little without the rows that it was taken on, and the score to beat.
void add_results(std::vector<fact>& facts, const std::vector<finding>& results) {
  const bool has_score = std::ranges::any_of(results, &finding::is_score);
  const auto beside_score = [&](std::string_view name, std::string_view words) {
    const auto found = std::ranges::find(results, name, &finding::name);
    return found != results.end() ? fmt::format("{}{}", words, as_fact(*found).value) : "";
  };
  for (const finding& found : results) {
    if (found.is_score) {
      facts.push_back(as_fact(found));
      facts.back().value +=
          beside_score("scored_on", " on the ") + beside_score("baseline", "; baseline ");
    } else if (!has_score || (found.name != "scored_on" && found.name != "baseline")) {
      facts.push_back(as_fact(found));
    }
  }
}

}  // namespace

json result_json(const experiment& trial, const experiment_result& result) {
  json results = json::object();
  for (const finding& found : result.findings.results) {
    std::visit(overloaded{[&](const named_numbers& all) {
                            for (const auto& [key, number] : all) {
                              results[found.name][key] = number;
                            }
                          },
                          [&](const auto& value) { results[found.name] = value; }},
               found.value);
  }
  if (result.staleness) {
    results["staleness"] = {{"mean", result.staleness->mean}, {"max", result.staleness->max}};
  }
  const actor_counts& actors = result.actors;
  const stage_seconds& seconds = result.seconds;
  json whole{{"model", trial.kind()},
             {"seed", trial.seed()},
             {"run", timing_json(result.timing)},
             {"digest", in_hex(result.digest)},
             {"reproducible", result.is_reproducible},
             {"steps", result.steps},
             {"results", results},
             {"actors",
              {{"units", actors.units},
               {"sites", actors.sites},
               {"pes", actors.pes},
               {"controllers", actors.controllers},
               {"most_units", actors.most_units},
               {"spawned", actors.spawned},
               {"processes", actors.processes}}},
             {"traffic", traffic_json(result.traffic)},
             {"seconds",
              {{"load", seconds.load},
               {"build", seconds.build},
               {"run", seconds.run},
               {"evaluate", seconds.evaluate}}}};
  if (result.resumed_after) {
    whole["resumed_after"] = *result.resumed_after;
  }
  if (!result.is_complete) {
    whole["stopped_early"] = true;
  }
  if (result.slots) {
    whole["slots"] = {{"time_quantum", result.slots->time_quantum},
                      {"path_count", result.slots->paths.size()},
                      {"use", result.slots->use()}};
  }
  if (const auto& shortfalls = result.findings.shortfalls; !shortfalls.empty()) {
    whole["shortfall"] = fmt::format("{}", fmt::join(shortfalls, "; "));
  }
  whole["version"] = GANGLION_VERSION;
  whole["experiment"] = brief_json(trial.settings_in_force());
  return whole;
}

json brief_result(json result) {
  result["traffic"].erase("pes");
  result["traffic"].erase("links");
  return result;
}

std::vector<fact> summarise(const experiment& trial, const experiment_result& result) {
  const stage_seconds& seconds = result.seconds;
  std::vector<fact> facts{
      {"model",
       fmt::format("{}, seed {}, {}", trial.kind(), trial.seed(), counted(result.steps, "step"))},
      {"mode", describe_timing(result.timing)},
      {"net", describe(trial.size())},
      {"machine", fmt::format("{}; {}{}", describe(*trial.hardware().nodes),
                              counted(result.actors.spawned, "actor"),
                              result.actors.processes > 1
                                  ? fmt::format(" in {} processes", result.actors.processes)
                                  : "")},
  };
  if (!result.is_complete) {
    facts.front().value += ", stopped early";
  }
  if (result.resumed_after) {
    facts.push_back({"resumed", fmt::format("after step {}; traffic and {}seconds count from there",
                                            with_commas(*result.resumed_after),
                                            result.timing.is_simulated() ? "real " : "")});
  }
  if (result.staleness) {
    facts.push_back(
        {"staleness", fmt::format("{:.3g} updates on average, and {} at most",
                                  result.staleness->mean, with_commas(result.staleness->max))});
  }
  if (result.slots) {
    facts.push_back(describe(*result.slots));
  }
  std::ranges::move(describe(result.traffic, *trial.hardware().nodes, trial.size().is_spiking),
                    std::back_inserter(facts));
  facts.push_back(
      {"seconds", fmt::format("load {:.2f}, build {:.2f}, run {:.2f}, evaluate {:.2f}",
                              seconds.load, seconds.build, seconds.run, seconds.evaluate)});
  facts.push_back(
      {"digest", in_hex(result.digest) +
                     (result.is_reproducible ? "" : " (the free clock does not replay)")});
  std::vector<finding> results = result.findings.results;
  if (trial.driver().prints_its_result()) {
    std::erase_if(results, [](const finding& found) { return found.name == "output"; });
  }
  add_results(facts, results);
  for (const std::string& shortfall : result.findings.shortfalls) {
    facts.push_back({"FELL SHORT", shortfall});
  }
  return facts;
}

std::string describe(const topology& nodes) {
  const std::size_t controllers = nodes.node_count() - nodes.pe_count();
  const std::size_t failed = nodes.pe_count() - nodes.working_pes().size();
  return fmt::format("{} of {}{}{}", nodes.name(), counted(nodes.pe_count(), "PE"),
                     failed > 0 ? fmt::format(" ({} failed)", with_commas(failed)) : "",
                     controllers > 0 ? " and " + counted(controllers, "controller") : "");
}

std::string describe(const network_size& size) {
  return fmt::format("{}, {}, {}", counted(size.units, "unit"), counted(size.sites, "site"),
                     counted(std::llround(size.connections), "connection"));
}

}  // namespace ganglion::frontend
