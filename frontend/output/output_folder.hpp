#pragma once

#include <list>

#include <ganglion/io/output_file.hpp>
#include <ganglion/setting.hpp>

#include "output/written_files.hpp"

namespace ganglion::frontend {

/// The folder of `--out`. Its new files appear whole, and only when all of them are written. They
/// take the place of an earlier run's, and of nothing else.
class output_folder {
public:
  /// Makes the folder, and keeps it from other runs. Throws `input_error` if nothing can be written
  /// there, or another run has it.
  explicit output_folder(std::filesystem::path folder);
  output_folder(const output_folder&) = delete;
  output_folder& operator=(const output_folder&) = delete;
  /// Removes what was staged and not committed.
  ~output_folder();

  /// These stay, even if a run wrote them: the files that the settings name, and `others`.
  void protect(setting inputs, std::vector<std::filesystem::path> others);
  /// If a file that must stay has the name, the new one gets another.
  output_file& stage(const std::string& name);
  /// The same for one that is written as the run goes. It gets its name in `commit`.
  output_file& stage_early(const std::string& name);
  /// For one of those that continues an earlier run's file. If that is here it stays, with the
  /// parts that followed it, and the new one is NAME.after-STEP. Call it after `protect`.
  void continue_after(const std::string& name, std::uint64_t step);
  /// Where a staged file is to be.
  std::filesystem::path path_of(const std::string& name) const;
  /// Puts the staged files in place, and removes the rest of the earlier run's.
  void commit();
  std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

private:
  struct staged_file {
    std::string wanted_name;
    std::string name;
    std::filesystem::path draft;
    output_file file;
  };

  void choose_name(staged_file& staged);
  bool is_input(const std::filesystem::path& file) const;
  const written_files& replaceable();

  std::filesystem::path folder_;
  std::optional<descriptor> lock_;
  setting inputs_;
  std::vector<std::filesystem::path> other_inputs_;
  std::optional<written_files> replaceable_;
  std::list<staged_file> staged_;
  std::vector<std::string> notes_;
};

}  // namespace ganglion::frontend
