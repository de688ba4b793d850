#pragma once

#include <list>

#include <ganglion/output_file.hpp>

namespace ganglion::cli {

/// A folder whose new files appear whole, and only when all of them are written.
class output_folder {
public:
  /// Makes the folder. Throws `input_error` if nothing can be written there.
  explicit output_folder(std::filesystem::path folder);
  output_folder(const output_folder&) = delete;
  output_folder& operator=(const output_folder&) = delete;
  /// Removes what was staged and not committed.
  ~output_folder();

  const std::filesystem::path& path() const { return folder_; }
  output_file& stage(const std::string& name);
  void commit();

private:
  struct staged_file {
    std::filesystem::path draft;
    std::filesystem::path final;
    output_file file;
  };

  std::filesystem::path folder_;
  std::list<staged_file> staged_;
};

}  // namespace ganglion::cli
