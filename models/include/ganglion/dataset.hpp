#pragma once

#include <array>
#include <functional>
#include <span>

#include <ganglion/memo.hpp>
#include <ganglion/parameters.hpp>

namespace ganglion {

/// Finite numbers, row by row.
struct matrix {
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::vector<float> values;

  std::span<const float> row(std::size_t index) const {
    return std::span(values).subspan(index * cols, cols);
  }
};

/// Rows for training or for testing.
struct examples {
  matrix inputs;
  /// Positions in `dataset::class_names`. Empty without labels.
  std::vector<std::uint32_t> classes;
  /// The labels as numbers. It has no columns if there are none, or if they are text.
  matrix targets;
};

/// The inputs from `first` up to, but without, `end`.
struct input_span {
  std::size_t first = 0;
  std::size_t end = 0;
};

/// How the training file's rows became inputs, so that new rows can be treated alike.
struct row_recipe {
  std::size_t file_columns = 0;
  std::size_t file_targets = 0;           ///< How many of the last its format calls so.
  std::vector<std::string> column_names;  ///< Empty without a header.
  std::vector<std::size_t> input_columns;
  std::vector<std::size_t> label_columns;
  /// For each input column: its categories, each of which is an input, or none.
  std::vector<std::vector<std::string>> categories;
  input_span cue;
  // By input. Each is empty unless `[data]` asks for it.
  std::vector<double> means;  ///< For missing values.
  std::vector<double> offsets;
  std::vector<double> divisors;
};

enum class scored_rows { training, holdout, test };

struct dataset {
  examples train;
  std::optional<examples> separate_test;
  /// Of both parts, sorted: by value if all are numbers. With several targets, a row's class is its
  /// largest.
  std::vector<std::string> class_names;
  /// The place and text of a word among labels that otherwise look like measurements. It has made
  /// classes of them all, and is most likely a slip. Empty if there is none.
  std::string stray_label;
  bool has_amounts = false;  ///< The labels are numbers to come near, and no classes.
  std::string label_doubt;   ///< A note, if they could as well be the other.
  scored_rows scored_on = scored_rows::training;
  std::vector<std::string> input_names;
  /// Height, width and channels, if rows are pictures.
  std::optional<std::array<std::size_t, 3>> picture;
  /// What was assumed, dropped or filled in.
  std::vector<std::string> notes;
  bool test_is_cue = false;  ///< The test rows held only some inputs. See `data_source::load`.

  row_recipe recipe;
  /// For a holdout, and after `load_new_rows`: where each test row stood in its file, from 0.
  std::vector<std::size_t> test_positions;

  const examples& test() const { return separate_test ? *separate_test : train; }
  /// Of every row and label.
  std::uint64_t hash() const;
  /// Lists the recipe, and the names of inputs and classes.
  void remember_reading(memo& notes);
};

/// The inputs that a test row may hold alone.
struct row_cue {
  input_span columns;
  bool rest_are_targets = false;  ///< Then `scale` leaves them as they are.
};

/// Takes the width of the training rows.
using cue_finder = std::function<row_cue(std::size_t width)>;

enum class default_scale { none, standard };

/// The `[data]` table, which is the same for every model. docs/data.md describes it.
class data_source {
public:
  /// Reads the keys, and no file yet. `keys` must outlive this object.
  data_source(parameters& keys, std::uint64_t seed, default_scale usual = default_scale::none);
  data_source(data_source&&) noexcept;
  data_source& operator=(data_source&&) noexcept;
  ~data_source();

  /// Throws `input_error`, naming file, line and remedy. Test rows that hold just the cue get 1 for
  /// the other inputs.
  dataset load(const cue_finder& find_cue = {}) const;
  /// Reads `test` alone, without labels, into a dataset that has only what `remember_reading`
  /// lists. It is left with no training rows.
  void load_new_rows(dataset& data) const;

private:
  struct options;
  std::unique_ptr<options> options_;
};

/// The picture that so many values are taken for, if they make a square of 8 by 8 or more.
std::optional<std::array<std::size_t, 3>> square_picture(std::size_t values);

/// All the numbers of a file or an inline list, in any format that `[data]` takes.
matrix read_matrix(const setting& source);

/// The order in which training visits the rows.
class row_order {
public:
  /// Reads the key `order`.
  row_order(parameters& keys, std::uint64_t seed);

  /// The row for the `visit`th visit, counted through all passes over `rows` rows.
  std::size_t row_at(std::uint64_t visit, std::size_t rows);

private:
  enum class kind { shuffle, given };

  kind kind_;
  std::uint64_t seed_;
  std::uint64_t pass_ = 0;
  std::vector<std::uint32_t> shuffled_;
};

}  // namespace ganglion
