#include <ganglion/dataset.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/formats.hpp>
#include <ganglion/random.hpp>

#include "data/portion.hpp"
#include "data/scaling.hpp"

namespace ganglion {

namespace {

constexpr auto rows_type = "a file, rows such as [[0, 1], [1, 0]], or { random = [rows, columns] }";
constexpr auto columns_type = "names or numbers of columns";

file_dialect read_dialect(parameters& keys) {
  file_dialect dialect{.use = table_use::rows, .keys_place = "in [data]"};
  dialect.read(keys);
  return dialect;
}

/// Moves a seeded share of the rows to a portion of their own. Both keep their order.
portion hold_out(portion& train, float share, std::uint64_t seed, const parameters& keys) {
  const std::size_t rows = train.inputs.rows;
  const auto count =
      static_cast<std::size_t>(std::lround(double{share} * static_cast<double>(rows)));
  if (count == 0 || count == rows) {
    keys.refuse("holdout", fmt::format("this share of {} leaves none to {} on; change it",
                                       counted(rows, "row"), count == 0 ? "test" : "train"));
  }
  const auto ranks = randomness(seed, "holdout").permutation(rows, 0);
  std::vector<std::size_t> held;
  std::vector<std::size_t> kept;
  for (std::size_t row = 0; row < rows; ++row) {
    (ranks[row] < count ? held : kept).push_back(row);
  }
  portion test = train.select(held);
  train = train.select(kept);
  return test;
}

/// Puts `part` at column `first` of rows of 1.
matrix widen(const matrix& part, std::size_t first, std::size_t width) {
  matrix whole{part.rows, width, std::vector<float>(part.rows * width, 1)};
  for (std::size_t row = 0; row < part.rows; ++row) {
    std::ranges::copy(part.row(row), &whole.values[row * width + first]);
  }
  return whole;
}

/// NaN for a column that has no value.
std::vector<double> find_means(const matrix& rows) {
  std::vector<double> means;
  for (const column_statistics& column : summarise(rows)) {
    means.push_back(column.count > 0 ? column.mean : NAN);
  }
  return means;
}

void fill_with_means(dataset& data, const parameters& keys) {
  const std::vector<double>& means = data.recipe.means;
  std::size_t filled = 0;
  const auto fill = [&](matrix& rows) {
    for (std::size_t index = 0; index < rows.values.size(); ++index) {
      if (std::isnan(rows.values[index])) {
        const std::size_t col = index % rows.cols;
        if (std::isnan(means[col])) {
          keys.refuse("missing", excerpt(data.input_names[col]) +
                                     " has no value to take a mean of; add it to ignore");
        }
        rows.values[index] = static_cast<float>(means[col]);
        ++filled;
      }
    }
  };
  fill(data.train.inputs);
  if (data.separate_test) {
    fill(data.separate_test->inputs);
  }
  if (filled > 0) {
    data.notes.push_back(fmt::format("filled {} with means", counted(filled, "missing value")));
  }
}

std::vector<std::string> name_inputs(const table& file, const column_roles& roles) {
  const auto& names = file.shape().column_names;
  std::vector<std::string> result;
  for (std::size_t index = 0; index < roles.inputs.size(); ++index) {
    const std::size_t column = roles.inputs[index];
    const std::string name =
        names.empty() || names[column].empty() ? file.column_label(column) : names[column];
    if (roles.categories[index].empty()) {
      result.push_back(name);
    }
    for (const std::string& category : roles.categories[index]) {
      result.push_back(fmt::format("{}: {}", name, category));
    }
  }
  return result;
}

std::optional<std::array<std::size_t, 3>> find_picture(const setting* given,
                                                       std::vector<std::size_t> shape,
                                                       std::size_t inputs) {
  if (given != nullptr) {
    shape.clear();
    for (const setting& size : given->as_list()) {
      shape.push_back(size.as_integer({.min = 1, .max = 65536}));
    }
  } else if (shape.size() < 2) {
    return square_picture(inputs);
  }
  if (shape.size() == 2) {
    shape.push_back(1);
  }
  if (shape.size() == 3 && (shape[2] == 1 || shape[2] == 3) &&
      shape[0] * shape[1] * shape[2] == inputs) {
    return std::array{shape[0], shape[1], shape[2]};
  }
  if (given != nullptr) {
    given->refuse(
        fmt::format("give [height, width] or [height, width, 3] that make {} inputs", inputs));
  }
  return std::nullopt;
}

}  // namespace

struct data_source::options {
  parameters* keys;
  std::uint64_t seed;
  default_scale usual_scale;
  const setting* train = keys->required("train", "the rows to learn", rows_type);
  const setting* test = keys->optional("test", "the rows to score on", rows_type, "train");
  float holdout = keys->real("holdout", "without test: the share of train that is kept for scoring",
                             {.fallback = 0, .min = 0, .below = 1});
  column_keys columns{
      keys->optional("label", "the class or target; a list for several targets", columns_type),
      keys->optional("columns", "the inputs", columns_type, "all the others"),
      keys->optional("ignore", "columns that are no inputs", columns_type),
      keys->optional("categories", "columns that give an input for each of their values",
                     columns_type, "those of words that recur")};
  const setting* label_kind = keys->optional("label_kind", "what labels that are numbers stand for",
                                             R"("classes", "amounts")", "by their values");
  const setting* train_labels =
      keys->optional("train_labels", "labels kept apart", "a file or a list");
  const setting* test_labels =
      keys->optional("test_labels", "the same for test", "a file or a list");
  const setting* label_names =
      keys->optional("label_names", "what to call the labels 0, 1, 2 and so on", "a list of names");
  missing_policy missing = keys->choice<missing_policy>(
      "missing", "what to do about missing values", {"error", "drop", "mean"});
  scaling scale{*keys, usual_scale};
  const setting* image = keys->optional("image", "the shape of a row that is a picture",
                                        "[height, width] or [height, width, 3]");
  file_dialect dialect = read_dialect(*keys);

  void refuse_conflicts() const {
    if (columns.label != nullptr && (train_labels != nullptr || test_labels != nullptr)) {
      columns.label->refuse(
          "the labels are also given in a file of their own; remove one of the two");
    }
    if (test_labels != nullptr && (test == nullptr || train_labels == nullptr)) {
      test_labels->refuse("this needs both test and train_labels; add them");
    }
    if (test != nullptr && holdout > 0) {
      keys->refuse("holdout", "there are test rows already; remove one of the two");
    }
  }

  std::unique_ptr<table> open(const setting& rows, const table::layout& trained = {}) const {
    file_dialect like_training = dialect;
    like_training.known_names = trained.column_names;
    return rows.is_table() && rows.find("random") != nullptr
               ? draw_random_rows(rows, randomness(seed, rows.name()))
               : read_table(find_source(rows, like_training));
  }

  void choose_label_kind(dataset& data) const {
    if (label_kind == nullptr) {
      judge_labels(data, label_names != nullptr);
    } else {
      data.has_amounts = label_kind->as_choice({"classes", "amounts"}) == 1;
    }
    if (data.has_amounts && data.train.targets.cols == 0) {
      keys->refuse("label_kind", "this needs labels that are all numbers");
    }
    if (data.train.targets.cols > 0) {
      keys->assume("label_kind", data.has_amounts ? "amounts" : "classes");
    }
  }

  /// Reads rows that are laid out like those of `first`, or that hold just the cue.
  portion read_like(table& file, const table::layout& first, column_roles roles, bool reads_labels,
                    dataset& data) const {
    const input_span cue = data.recipe.cue;
    const column_roles cue_roles = roles.part(cue.first, cue.end);
    const std::size_t width = roles.inputs.size();
    const std::size_t given = file.data_columns().size();
    const std::size_t cue_width = cue_roles.inputs.size();
    const std::size_t inputs = roles.input_columns().size();
    data.test_is_cue = given == cue_width && cue_width < width &&
                       cue_roles.input_columns().size() == cue.end - cue.first;
    if (given < width && !data.test_is_cue && cue_width < width) {
      file.refuse(
          fmt::format("its rows have {}, but the model takes a whole row of {} or a cue of {}; "
                      "correct the rows, or the sizes in [model]",
                      counted(given, "column"), width, cue_width));
    }
    roles = match_columns(file, first, data.test_is_cue ? cue_roles : roles, data.notes);
    if (!reads_labels) {
      roles.labels.clear();
    }
    portion read = read_portion(
        file, roles, {reads_labels ? test_labels : nullptr, dialect, missing}, data.notes);
    if (data.test_is_cue) {
      read.inputs = widen(read.inputs, cue.first, inputs);
    }
    return read;
  }

  portion read_test(const table::layout& first, const column_roles& roles, const portion& trained,
                    dataset& data) const {
    const auto file = open(*test, first);
    portion read = read_like(*file, first, roles, true, data);
    const std::size_t targets = std::max<std::size_t>(trained.labels.number_cols, 1);
    if (read.labels.texts.empty() && !trained.labels.texts.empty()) {
      data.notes.push_back(file->shape().name + " has no labels, so they are not scored");
    } else if (std::max<std::size_t>(read.labels.number_cols, 1) != targets) {
      file->refuse(
          fmt::format("each row needs {}, as in {}", counted(targets, "label"), first.name));
    }
    return read;
  }
};

data_source::data_source(parameters& keys, std::uint64_t seed, default_scale usual)
    : options_(std::make_unique<options>(options{&keys, seed, usual})) {}
data_source::data_source(data_source&&) noexcept = default;
data_source& data_source::operator=(data_source&&) noexcept = default;
data_source::~data_source() = default;

dataset data_source::load(const cue_finder& find_cue) const {
  const options& given = *options_;
  given.refuse_conflicts();
  dataset data;
  auto file = given.open(*given.train);
  const column_roles roles = choose_columns(*file, given.columns, data.notes);
  const table::layout first = file->shape();
  data.input_names = name_inputs(*file, roles);
  data.picture = find_picture(given.image, first.row_shape, data.input_names.size());
  portion train =
      read_portion(*file, roles, {given.train_labels, given.dialect, given.missing}, data.notes);
  file.reset();

  const row_cue cue = find_cue ? find_cue(train.inputs.cols) : row_cue{{0, train.inputs.cols}};
  data.recipe = {first.cols,   first.target_cols, first.column_names, roles.inputs,
                 roles.labels, roles.categories,  cue.columns};
  portion test;
  if (given.test != nullptr) {
    test = given.read_test(first, roles, train, data);
    data.scored_on = scored_rows::test;
  } else if (given.holdout > 0) {
    test = hold_out(train, given.holdout, given.seed, *given.keys);
    data.scored_on = scored_rows::holdout;
    data.test_positions = std::move(test.positions);
  }
  data.train.inputs = std::move(train.inputs);
  if (test.inputs.rows > 0) {
    data.separate_test = examples{std::move(test.inputs)};
  }
  number_labels(data, train.labels, test.labels);
  given.choose_label_kind(data);
  if (given.label_names != nullptr) {
    rename_classes(data, *given.label_names);
  }
  if (given.missing == missing_policy::mean) {
    data.recipe.means = find_means(data.train.inputs);
    fill_with_means(data, *given.keys);
  }
  given.scale.fit(data, cue.rest_are_targets ? cue.columns : input_span{0, data.train.inputs.cols});
  given.scale.apply(data);
  return data;
}

void data_source::load_new_rows(dataset& data) const {
  const options& given = *options_;
  const row_recipe& recipe = data.recipe;
  const bool fills = given.missing == missing_policy::mean;
  if (fills && recipe.means.empty()) {
    given.keys->refuse("missing", R"(the training stored no means; use "drop")");
  }
  const table::layout first{.name = "the training file",
                            .cols = recipe.file_columns,
                            .column_names = recipe.column_names,
                            .target_cols = recipe.file_targets};
  const column_roles roles{recipe.input_columns, recipe.label_columns, recipe.categories};
  portion read = given.read_like(*given.open(*given.test, first), first, roles, false, data);
  data.train.inputs = {0, read.inputs.cols};
  data.separate_test = examples{std::move(read.inputs)};
  data.test_positions = std::move(read.positions);
  if (fills) {
    fill_with_means(data, *given.keys);
  }
  given.scale.apply(data);
}

std::optional<std::array<std::size_t, 3>> square_picture(std::size_t values) {
  const auto side = static_cast<std::size_t>(std::sqrt(static_cast<double>(values)));
  return side >= 8 && side * side == values ? std::optional(std::array{side, side, std::size_t{1}})
                                            : std::nullopt;
}

matrix read_matrix(const setting& source) {
  const auto file = read_table(find_source(source, {}));
  const auto columns = file->data_columns();
  return {file->shape().rows, columns.size(), take_complete_numbers(*file, columns)};
}

}  // namespace ganglion
