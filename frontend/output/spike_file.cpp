#include "output/spike_file.hpp"

#include <fmt/format.h>

#include <ganglion/io/file_formats.hpp>

namespace ganglion::frontend {

namespace {

/// It is as long for any number of rows, so that it can be written again at the end.
std::string spike_header(std::uint64_t rows) {
  return npy_header("'<i8'", fmt::format("{:20}, 2", rows));
}

}  // namespace

spike_file::spike_file(output_file& file) : file_(&file) {
  file.write(spike_header(0));
}

void spike_file::on_spikes(std::span<const spike_event> events) {
  std::vector<std::uint64_t> cells;
  for (const spike_event& each : events) {
    cells.insert(cells.end(), {each.step, index_of(each.unit)});
  }
  file_->write({reinterpret_cast<const char*>(cells.data()), cells.size() * sizeof(cells[0])});
  rows_ += events.size();
}

void spike_file::close() {
  file_->rewrite_start(spike_header(rows_));
}

}  // namespace ganglion::frontend
