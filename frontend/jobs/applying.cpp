#include "jobs/applying.hpp"

#include <fmt/format.h>

#include <set>

#include <ganglion/io/dialect.hpp>

#include "input/overrides.hpp"

namespace ganglion::frontend {

namespace {

/// The keys that say how to read the new rows, and how to run them. Others made the net what it is.
void require_changeable(const setting& value) {
  constexpr std::array changeable{
      "run",          "machine",        "data.encoding", "data.separator",
      "data.decimal", "data.thousands", "data.header",   "data.skip",
      "data.comment", "data.format",    "data.strict",   "data.missing"};
  const auto covers = [&](std::string_view key) {
    return (value.origin().key + ".").starts_with(std::string(key) + ".");
  };
  if (std::ranges::none_of(changeable, covers)) {
    value.refuse(
        "training has fixed this; apply takes [run], [machine], and from [data] missing and the "
        "keys that say how a file is written");
  }
}

setting with_new_rows(setting settings, setting rows) {
  if (const setting* data = settings.find("data")) {
    setting table = *data;
    if (const setting* train = data->find("train"); train != nullptr && has_path(*train)) {
      for (const setting& key : train->as_table()) {
        table.set(key.name(), key);
      }
      table.erase("path");
    }
    const setting_origin origin = rows.origin();  // Without one, messages name no key.
    table.set("test", std::move(rows)).set_origin(origin);
    // These told of the training file's top. If the new one's differed, rows would vanish unseen.
    table.erase("skip");
    table.erase("header");
    settings.set("data", std::move(table));
  }
  return settings;
}

}  // namespace

applied_rows apply_checkpoint(const std::string& file, setting rows,
                              const std::vector<setting>& overrides, const registry& types,
                              run_options options) {
  checkpoint trained = read_checkpoint(file);
  setting settings = with_new_rows(trained.experiment, std::move(rows));
  std::ranges::for_each(overrides, require_changeable);
  apply_overrides(settings, overrides, types);

  experiment trial(std::move(settings), types, options.threads, trained);
  applied_rows found;
  if (trained.place) {
    found.notes.push_back(fmt::format("{} was saved after step {}, before its run had ended", file,
                                      trained.net.steps));
  }
  found.answers = trial.apply(std::move(trained), std::move(options), &found.traffic);
  std::ranges::move(trial.notes(), std::back_inserter(found.notes));
  return found;
}

json table_json(const named_table& table) {
  // A class may be called "row" or "class".
  std::vector<std::string> keys;
  std::set<std::string> taken;
  for (std::string key : table.columns) {
    while (!taken.insert(key).second) {
      key += '_';
    }
    keys.push_back(std::move(key));
  }
  json rows = json::array();
  for (const auto& row : table.rows) {
    // The keys differ, so there is no need to search them.
    auto& cells = rows.emplace_back(json::object()).get_ref<json::object_t&>();
    cells.reserve(row.size());
    for (std::size_t column = 0; column < row.size(); ++column) {
      std::visit([&](const auto& value) { cells.emplace_back(keys[column], value); }, row[column]);
    }
  }
  return rows;
}

}  // namespace ganglion::frontend
