#include "old_defaults.hpp"

#include "backprop/task.hpp"

namespace ganglion {
namespace {

/// Null if there is no such entry. What is ill-formed is left for the model to refuse.
setting* entry_of(setting& table, std::string_view name) {
  const setting* found = table.is_table() ? table.find(name) : nullptr;
  return found != nullptr ? &table.child(found - table.as_table().data()) : nullptr;
}

void fill(setting& table, const std::string& name, setting value) {
  if (table.is_table() && table.find(name) == nullptr) {
    value.set_origin({table.origin().source, 0, table.origin().key + "." + name});
    table.set(name, std::move(value));
  }
}

void fill_dialect(setting& keys) {
  fill(keys, "comment", "");
  fill(keys, "strict", false);
}

/// Returns the file's own table of keys, if the entry names a file.
setting* fill_file(setting& table, const std::string& name) {
  setting* file = entry_of(table, name);
  if (file != nullptr && file->is_text()) {
    setting keys;
    keys.set_origin(file->origin());
    keys.set("path", *file);
    file = &table.set(name, std::move(keys));
  }
  if (file == nullptr || entry_of(*file, "path") == nullptr) {
    return nullptr;
  }
  fill_dialect(*file);
  return file;
}

void fill_edges(setting& table, const std::string& name) {
  if (entry_of(table, name) != nullptr) {
    fill(table, "names", false);
  }
  if (setting* file = fill_file(table, name)) {
    fill(*file, "format", "delimited");
  }
}

template <class Visit>
void for_each_table(setting& parent, std::string_view name, Visit visit) {
  setting* list = entry_of(parent, name);
  for (std::size_t index = 0; list != nullptr && list->is_list() && index < list->as_list().size();
       ++index) {
    visit(list->child(index));
  }
}

void fill_net(setting& net) {
  for_each_table(net, "layer", [](setting& layer) {
    fill_file(layer, "initial");
    fill_file(layer, "threshold");
  });
  for_each_table(net, "connect", [](setting& connect) {
    fill_edges(connect, "file");
    fill_file(connect, "weight");
  });
}

}  // namespace

void fill_old_defaults(setting& experiment, const checkpoint& saved) {
  setting* model = entry_of(experiment, "model");
  const setting* named = model != nullptr ? entry_of(*model, "kind") : nullptr;
  const std::string kind = named != nullptr && named->is_text() ? named->as_text() : "";
  if (kind == "network") {
    fill_net(experiment);
    for_each_table(experiment, "net", fill_net);
  } else if (kind == "colouring") {
    fill_edges(*model, "graph");
  }
  // Any model that has read its rows through `data_source` has noted this.
  std::optional<std::size_t> fann_targets;
  std::optional<output_kind> output;
  memo::give_back(saved.training, [&](memo& notes) {
    notes("data.file_targets", fann_targets);
    notes("task.output", output);
  });
  setting* data = entry_of(experiment, "data");
  if (data == nullptr || !fann_targets) {
    return;
  }
  fill_dialect(*data);
  fill(*data, "row_numbers", false);
  fill(*data, "format", *fann_targets > 0 ? "auto" : "delimited");
  if (kind == "backprop" && output) {
    fill(*data, "scale", "none");
    fill(*model, "output", output_names.at(static_cast<std::size_t>(*output)));
  } else if (kind == "som") {
    fill(*data, "label_kind", "classes");
    const setting* init = entry_of(*model, "init");
    if (init != nullptr &&
        (!init->is_text() || (init->as_text() != "sample" && init->as_text() != "pca"))) {
      fill_file(*model, "init");
    }
  }
}

}  // namespace ganglion
