#include "observers/observer_tables.hpp"

#include <set>

#include "simulation/schema_outline.hpp"

namespace ganglion {

namespace {

class unbuilt_run final : public schema_outline<run_outline> {
public:
  unbuilt_run(const network& net, const topology& nodes, const registry& types)
      : schema_(net, types), nodes_(&nodes) {}

  const topology& nodes() const override { return *nodes_; }

private:
  const schema& checked() const override { return schema_; }

  schema schema_;
  const topology* nodes_;
};

}  // namespace

std::unique_ptr<observer> make_observer(const setting& table, const registry& types) {
  parameters keys(table);
  return make_observer(keys, types);
}

std::unique_ptr<observer> make_observer(parameters& keys, const registry& types) {
  const setting* kind = keys.required("kind", "the observer", "an observer's name");
  if (kind == nullptr) {
    keys.refuse("kind", "this key is missing; " + suggest("", types.observers.names()));
  }
  std::unique_ptr<observer> made = types.observers.named_by(*kind).make({keys});
  keys.finish();
  return made;
}

const std::vector<setting>& list_observer_tables(const setting& tables) {
  if (!tables.is_list()) {
    tables.expected("[[observer]] tables, with two brackets on each side");
  }
  return tables.as_list();
}

void check_observer_tables(const setting& tables, setting experiment, const network& net,
                           const topology& nodes, const registry& types) {
  experiment.erase("observer");
  const unbuilt_run run(net, nodes, types);
  std::set<std::filesystem::path> written;
  for (const setting& table : tables.as_list()) {
    if (const setting* file = table.find("file"); file != nullptr && file->is_text()) {
      if (experiment.leads_to(file->as_path())) {
        file->refuse("the experiment reads this file; choose another name");
      }
      if (!written.insert(absolute(file->as_path()).lexically_normal()).second) {
        file->refuse("another observer writes this file; choose another name");
      }
    }
    make_observer(table, types)->check(run);
  }
}

}  // namespace ganglion
