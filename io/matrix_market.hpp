#pragma once

#include <ganglion/io/table.hpp>

namespace ganglion {

/// The entries of a matrix, from a file of NIST's Matrix Market.
struct sparse_matrix {
  struct entry {
    std::uint32_t row;  ///< From 0.
    std::uint32_t col;
    float value;
  };

  std::string name;
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::vector<entry>
      entries;  ///< In the file's order, each followed by its mirror image if it has one.
  bool has_values = true;    ///< Otherwise all are 1.
  bool is_mirrored = false;  ///< The file held one triangle.
};

bool looks_like_matrix_market(std::string_view text);
sparse_matrix read_matrix_market(const std::string& name, std::string_view text);

/// Of a sparse `setting::array`.
sparse_matrix entries_of(const setting& given);

std::unique_ptr<table> as_dense(const sparse_matrix& source);

}  // namespace ganglion
