#pragma once

#include <filesystem>
#include <map>

#include <ganglion/memo.hpp>

namespace ganglion::nil {

/// The files that `read` takes words from. Each is read on from where it was left. Words are parted
/// by blanks, commas and semicolons, and may stand in double quotes. A wrong one is a `fault`.
class data_files {
public:
  /// Names are relative to `folder`.
  explicit data_files(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::filesystem::path path_of(const std::string& name) const { return folder_ / name; }
  /// Of those that have been read.
  std::vector<std::filesystem::path> paths() const;

  bool is_at_end(const std::string& name);
  std::string word(const std::string& name);
  double number(const std::string& name, bool is_whole);
  /// The next byte that parts no words.
  unsigned char character(const std::string& name);

  void remember(memo& notes);

private:
  struct open_file {
    std::optional<std::string> text;
    std::size_t next = 0;
    bool may_have_decimal_commas = false;  ///< Since semicolons or tabs part values too.
  };

  /// At the start of its next word, or at its end.
  open_file& ready(const std::string& name);
  open_file& not_ended(const std::string& name);

  std::filesystem::path folder_;
  std::map<std::string, open_file> files_;
};

}  // namespace ganglion::nil
