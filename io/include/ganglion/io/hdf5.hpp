#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ganglion {

/// A group or a dataset.
struct hdf5_item {
  std::string name;
  std::vector<hdf5_item> members;  ///< By name.
  std::vector<std::size_t> shape;
  std::vector<double> numbers;
  std::vector<std::string> texts;
  std::string fault;  ///< Why it was not read, if it was not.

  const hdf5_item* find(std::string_view member) const;
};

/// The whole file, without what lies in groups named `passed_over`. Links and storage that lead to
/// other files are faults. Throws `input_error`.
///
/// A process of its own reads it, within limits of memory and time, since a damaged file can crash
/// the HDF5 library.
hdf5_item read_hdf5(const std::filesystem::path& file, const std::string& passed_over);

}  // namespace ganglion
