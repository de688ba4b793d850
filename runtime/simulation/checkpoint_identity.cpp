#include "simulation/checkpoint_identity.hpp"

#include <fmt/format.h>

namespace ganglion {

namespace {

class comparison {
public:
  explicit comparison(bool compares_contents) : compares_contents_(compares_contents) {}

  /// Either may be null, for a key that is absent.
  void require_same(const setting* was, const setting* now) const {
    if (was == nullptr || now == nullptr) {
      refuse(was, now);
    }
    if (now->is_array() && now->names_file()) {
      if (!compares_contents_ && !(was->is_text() && was->as_text() == stand_in_for_array(*now))) {
        refuse(was, now);
      }
    } else if (was->is_table() && now->is_table()) {
      require_same_entries(*was, *now);
    } else if (was->is_list() && now->is_list() && was->as_list().size() == now->as_list().size()) {
      for (std::size_t index = 0; index < was->as_list().size(); ++index) {
        require_same(&was->as_list()[index], &now->as_list()[index]);
      }
    } else if (!is_same_value(*was, *now)) {
      refuse(was, now);
    }
  }

private:
  void require_same_entries(const setting& was, const setting& now) const {
    const setting nothing;
    for (const setting& entry : now.as_table()) {
      const setting* other = was.find(entry.name());
      require_same(other == nullptr && entry.is_table() ? &nothing : other, &entry);
    }
    for (const setting& entry : was.as_table()) {
      if (now.find(entry.name()) == nullptr) {
        require_same(&entry, entry.is_table() ? &nothing : nullptr);
      }
    }
  }

  bool is_same_value(const setting& was, const setting& now) const {
    if (was.is_text() && now.is_text()) {
      return was.as_text() == now.as_text() || (compares_contents_ && now.names_file());
    }
    if (was.is_number() && now.is_number() && was.is_integer() != now.is_integer()) {
      return was.as_any_real() == now.as_any_real();
    }
    return was.describe() == now.describe();
  }

  [[noreturn]] static void refuse(const setting* was, const setting* now) {
    const auto describe = [](const setting* value) {
      return value != nullptr ? value->describe() : "not given";
    };
    const setting& either = now != nullptr ? *now : *was;
    const std::string& key = either.origin().key.empty() ? either.name() : either.origin().key;
    const bool is_length = key == "run.steps" || key == "run.duration" || key == "model.epochs" ||
                           key == "model.iterations" || key == "model.updates";
    throw input_error(
        fmt::format("it is of another experiment: {} was {} there, and is {} here{}", key,
                    describe(was), describe(now),
                    is_length ? "; a run may only grow, and only if no schedule depends on its "
                                "length, as that of the bounded and asynchronous modes does"
                              : ""));
  }

  bool compares_contents_;
};

/// Takes a key such as "run.steps" out of both, if it may have grown. Returns whether it did.
bool pass_over_growth(setting& was, setting& now, std::string_view key) {
  const std::string table(key.substr(0, key.find('.')));
  const std::string_view name = key.substr(table.size() + 1);
  const auto length_in = [&](const setting& all) -> std::optional<double> {
    const setting* value = all.find(table) != nullptr ? all.find(table)->find(name) : nullptr;
    return value != nullptr ? std::optional(value->as_any_real()) : std::nullopt;
  };
  const auto before = length_in(was);
  const auto after = length_in(now);
  // Where one is the default, the run shows by itself whether it comes as far.
  if (before == after || (before && after && after < before)) {
    return false;
  }
  for (setting* all : {&was, &now}) {
    if (const setting* found = all->find(table)) {
      all->child(found - all->as_table().data()).erase(name);
    }
  }
  return true;
}

}  // namespace

std::string stand_in_for_array(const setting& array) {
  return fmt::format("({}, {:016x})", array.describe(), array.as_array().hash());
}

setting without_machine(setting settings) {
  for (const char* key : {"machine", "observer", "plugins"}) {
    settings.erase(key);
  }
  if (const setting* actors = settings.find("actor"); actors != nullptr && actors->is_list()) {
    setting unplaced = *actors;
    for (std::size_t index = 0; index < unplaced.as_list().size(); ++index) {
      unplaced.child(index).erase("node");
    }
    settings.set("actor", std::move(unplaced));
  }
  if (settings.find("seed") == nullptr) {
    settings.set("seed", 1);
  }
  return settings;
}

bool require_same_experiment(const checkpoint& saved, const setting& settings,
                             std::optional<std::uint64_t> files_hash,
                             std::span<const std::string> length_keys) {
  const comparison keys(files_hash && saved.files_hash);
  if (const setting* model = saved.experiment.find("model")) {
    keys.require_same(model->find("kind"), settings.find("model")->find("kind"));
  }
  setting was = saved.experiment;
  setting now = settings;
  bool has_grown = false;
  for (const std::string& key : length_keys) {
    has_grown |= pass_over_growth(was, now, key);
  }
  keys.require_same(&was, &now);
  if (files_hash && saved.files_hash && files_hash != saved.files_hash) {
    throw input_error(
        "it is of another experiment: the keys are the same, but the files that they "
        "name hold other data");
  }
  return has_grown;
}

}  // namespace ganglion
