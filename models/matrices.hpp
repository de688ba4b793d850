#pragma once

// Between a net's fields, matrices, and the arrays that a run saves.

#include <ganglion/dataset.hpp>
#include <ganglion/findings.hpp>
#include <ganglion/host.hpp>

namespace ganglion {

/// A row for each unit. Requires a float field whose rows are equally long.
matrix gather_matrix(host& net, layer_id layer, std::string_view field);

matrix transposed(const matrix& source);

/// The greatest output's position. A single output stands for two classes, which part at 0.5.
std::size_t class_of(std::span<const float> outputs);

named_array as_array(std::string name, matrix source);

}  // namespace ganglion
