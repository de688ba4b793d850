#include "input/experiment_file.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/predicate.hpp>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>
#include <ganglion/plugin.hpp>

#include "input/overrides.hpp"

namespace ganglion::frontend {

namespace {

std::shared_ptr<const setting_source> source_named(const std::string& name,
                                                   const file_request& request) {
  return std::make_shared<setting_source>(
      setting_source{name, std::filesystem::path(request.file).parent_path()});
}

/// A NIL program stands for an experiment that has only its name.
setting wrap_program(const std::shared_ptr<const setting_source>& source) {
  read_small_file(source->name);  // So that a missing one is not blamed on a key.
  setting experiment;
  experiment.set_origin({source});
  setting& model = experiment.set("model", {});
  model.set_origin({source});
  model.set("kind", "nil");
  model.set("program", std::filesystem::path(source->name).filename().string())
      .set_origin({source});
  return experiment;
}

setting parse_file(const std::shared_ptr<const setting_source>& source) {
  if (boost::iends_with(source->name, ".nil")) {
    return wrap_program(source);
  }
  return read_toml(read_small_file(source->name), source);
}

}  // namespace

assignment split_assignment(const std::string& text, const std::string& option,
                            const file_request& request) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw input_error(fmt::format("{}: {} has no '='; write KEY=VALUE", option, excerpt(text)));
  }
  return {{source_named(option, request), 0, text.substr(0, equals)}, text.substr(equals + 1)};
}

std::vector<setting> parse_overrides(const file_request& request) {
  std::vector<setting> overrides = request.changes;
  for (const std::string& text : request.overrides) {
    const assignment parts = split_assignment(text, "--set", request);
    overrides.push_back(parse_value(parts.value, parts.origin));
  }
  return overrides;
}

namespace {

/// `take_plugins` comes before the overrides that may name a plug-in's topology.
setting read_with(const file_request& request, const registry& types,
                  const std::function<void(const setting&)>& take_plugins) {
  setting settings =
      request.contents ? *request.contents : parse_file(source_named(request.file, request));
  std::vector<setting> overrides = parse_overrides(request);
  const auto others = std::stable_partition(overrides.begin(), overrides.end(), [](auto& value) {
    return value.origin().key.starts_with("plugins");
  });
  apply_overrides(settings, {overrides.begin(), others}, types);
  take_plugins(settings);
  apply_overrides(settings, {others, overrides.end()}, types);
  return settings;
}

}  // namespace

setting read_whole_file(const file_request& request, registry& types) {
  return read_with(request, types, [&](const setting& settings) { load_plugins(types, settings); });
}

setting read_untrusted_experiment(const file_request& request, const registry& types,
                                  const std::function<void(const std::string& note)>& on_note) {
  setting settings = read_with(request, types, [&](const setting& written) {
    for (const setting& each : list_plugins(written)) {
      if (std::ranges::none_of(types.plugins,
                               [&](const auto& loaded) { return each.leads_to(loaded.file); })) {
        on_note(
            fmt::format("{}: {} was not loaded, since that would run its code; if you trust it, "
                        "give it with --plugin",
                        each.place(), excerpt(each.as_text())));
      }
    }
  });
  settings.erase("sweep");
  return settings;
}

setting read_experiment(const file_request& request, registry& types) {
  setting settings = read_whole_file(request, types);
  settings.erase("sweep");
  return settings;
}

}  // namespace ganglion::frontend
