#pragma once

// What a model found, as data. How it is printed or drawn is the front end's business.

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace ganglion {

using named_numbers = std::vector<std::pair<std::string, double>>;

struct finding {
  std::string name;  ///< Its key in `results`.
  std::variant<bool, std::int64_t, double, std::string, std::vector<std::string>, named_numbers>
      value;
  bool is_score = false;  ///< Then `scored_on` and `baseline` are shown beside it.
};

struct named_array {
  std::string name;
  std::vector<std::size_t> shape;
  std::vector<float> values;  ///< Row by row.
  bool is_whole = false;      ///< Whether they are whole numbers, to be saved as such.
  std::vector<std::int64_t>
      integers;  ///< In place of `values`, for those that a float would round.
};

struct named_table {
  using cell = std::variant<std::int64_t, double, std::string>;

  std::string name;
  std::vector<std::string> columns;
  std::vector<std::vector<cell>> rows;
};

namespace figure {

/// Cells row by row. In a hexagonal lattice, odd rows lie half a cell to the right.
struct lattice {
  std::size_t rows = 0;
  std::size_t cols = 0;
  bool hexagonal = false;
};

/// A picture in each cell, on one scale from the least value to the greatest.
struct pictures {
  lattice cells;
  std::size_t height = 0;
  std::size_t width = 0;
  std::size_t channels = 1;  ///< 1 for grey, or 3 for red, green and blue.
  std::vector<float> values;
};

struct heat_map {
  lattice cells;
  std::vector<float> values;
};

struct label_map {
  lattice cells;
  std::vector<std::string> names;
  std::vector<std::int32_t> labels;  ///< A position in `names`, or -1 for none.
};

struct point {
  double x;
  double y;
};

struct series {
  std::string name;
  std::vector<point> points;
};

struct chart {
  std::string x_name;
  std::string y_name;
  std::vector<figure::series> series;
  bool is_scatter = false;  ///< Otherwise lines join the points.
};

struct confusion {
  std::vector<std::string> names;
  std::vector<std::size_t> counts;  ///< A row for each true class, and a column for each answer.
};

/// Vertices in colours. Where they lie is left to whoever draws them.
struct graph {
  std::vector<std::size_t> colours;
  std::vector<std::string> names;
  std::vector<std::pair<std::size_t, std::size_t>> edges;
};

using any = std::variant<pictures, heat_map, label_map, chart, confusion, graph>;

}  // namespace figure

struct titled_figure {
  std::string title;
  std::string caption;
  figure::any figure;
};

struct findings {
  std::vector<finding> results;
  std::vector<named_array> arrays;
  std::vector<titled_figure> figures;
  std::vector<named_table> tables;
  std::vector<std::string> notes;  ///< What the user must not overlook.
  /// Each says in a few words what the run set out to do and did not.
  std::vector<std::string> shortfalls;
};

}  // namespace ganglion
