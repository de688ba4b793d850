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
    if (was->is_table() && now->is_table()) {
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
    throw input_error(fmt::format("it is of another experiment: {} was {} there, and is {} here",
                                  either.origin().key.empty() ? either.name() : either.origin().key,
                                  describe(was), describe(now)));
  }

  bool compares_contents_;
};

}  // namespace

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

void require_same_experiment(const checkpoint& saved, const setting& settings,
                             std::optional<std::uint64_t> files_hash) {
  const comparison keys(files_hash && saved.files_hash);
  if (const setting* model = saved.experiment.find("model")) {
    keys.require_same(model->find("kind"), settings.find("model")->find("kind"));
  }
  keys.require_same(&saved.experiment, &settings);
  if (files_hash && saved.files_hash && files_hash != saved.files_hash) {
    throw input_error(
        "it is of another experiment: the keys are the same, but the files that they "
        "name hold other data");
  }
}

}  // namespace ganglion
