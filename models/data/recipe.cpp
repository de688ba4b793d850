// What a checkpoint keeps of a dataset.

#include <ganglion/dataset.hpp>
#include <ganglion/random.hpp>

namespace ganglion {

std::uint64_t dataset::hash() const {
  std::uint64_t sum = train.inputs.cols;
  const auto add = [&](const auto& values) {
    sum = hash_bytes(std::as_bytes(std::span(values)), sum);
  };
  const auto add_part = [&](const examples& part) {
    add(part.inputs.values);
    add(part.classes);
    add(part.targets.values);
  };
  add_part(train);
  if (separate_test) {
    add_part(*separate_test);
  }
  for (const std::string& name : class_names) {
    add(name);
  }
  return sum;
}

void dataset::remember_reading(memo& notes) {
  notes("data.file_columns", recipe.file_columns);
  notes("data.file_targets", recipe.file_targets);
  notes("data.column_names", recipe.column_names);
  notes("data.input_columns", recipe.input_columns);
  notes("data.label_columns", recipe.label_columns);
  recipe.categories.resize(recipe.input_columns.size());
  std::vector<std::size_t> counts;
  std::vector<std::string> names;
  for (const auto& own : recipe.categories) {
    counts.push_back(own.size());
    names.insert(names.end(), own.begin(), own.end());
  }
  notes("data.category_counts", counts);
  notes("data.categories", names);
  for (std::size_t column = 0, next = 0; column < recipe.categories.size(); ++column) {
    recipe.categories[column].resize(counts.at(column));
    for (std::string& name : recipe.categories[column]) {
      name = names.at(next++);
    }
  }
  notes("data.has_amounts", has_amounts);
  notes("data.cue_first", recipe.cue.first);
  notes("data.cue_end", recipe.cue.end);
  notes("data.means", recipe.means);
  notes("data.offsets", recipe.offsets);
  notes("data.divisors", recipe.divisors);
  notes("data.input_names", input_names);
  notes("data.class_names", class_names);
}

}  // namespace ganglion
