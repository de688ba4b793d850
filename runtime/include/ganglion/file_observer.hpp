#pragma once

#include <chrono>

#include <ganglion/io/output_file.hpp>
#include <ganglion/observer.hpp>

namespace ganglion {

/// The base of an observer that writes a file. It reads the key `file`, makes the folders, and
/// turns a full disk into an error. However the run ends, all that was written is kept.
class file_observer : public observer {
public:
  // An override of one of these three calls it too.
  void check(const run_outline& run) override;
  void on_start(run_view& run) override;
  /// Hands the file to the system about once a second, so that even a killed run leaves most of it.
  void on_progress(const progress& now) override;
  void on_pause() override;
  void close() final;

protected:
  /// Every file of this kind starts with `signature`. One that does not is never overwritten, since
  /// `file = "data.csv"` is an easy slip, and the data may be the only copy.
  file_observer(parameters& keys, std::string_view help, std::string signature);

  /// The setting that names the file.
  const setting& file_name() const { return name_; }
  /// From `on_start` on.
  output_file& file() { return *file_; }
  const run_view& run() const { return *run_; }

  /// Whether a file that starts so is of this kind. By default, by the signature.
  virtual bool recognises(std::string_view start) const;
  /// Brings the file into a form that can be read, before it is flushed or closed.
  virtual void make_readable() {}
  virtual void write_ending() {}
  virtual void after_closing(const std::filesystem::path& /*path*/) {}
  /// Where the file is to be. By default, `run_view::own_file`.
  virtual std::filesystem::path path_in(const run_view& run) const;

private:
  void require_ours(const std::filesystem::path& path) const;

  setting name_;
  std::string signature_;
  std::filesystem::path path_;
  std::optional<output_file> file_;
  const run_view* run_ = nullptr;
  std::chrono::steady_clock::time_point next_flush_;
};

/// The trace of `--trace`: every update and hop. A resumed run keeps the name if that is free.
std::unique_ptr<observer> make_trace(const setting& file);

}  // namespace ganglion
