#include "output/written_files.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <fstream>

#include <ganglion/io/output_file.hpp>
#include <ganglion/random.hpp>

#include "output/json.hpp"

namespace ganglion::frontend {
namespace {

namespace fs = std::filesystem;

bool is_plain_file(const fs::path& file) {
  std::error_code is_absent;
  return is_regular_file(symlink_status(file, is_absent));
}

/// Discarded if there is none such.
json read_json(const fs::path& file) {
  return json::parse(std::ifstream(is_plain_file(file) ? file : ""), nullptr, false);
}

bool starts_with(const fs::path& file, std::string_view signature) {
  std::string start(signature.size(), ' ');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return start == signature;
}

/// A file that version 0.1 wrote.
struct old_output {
  const char* model;  ///< A pattern. A sweep counts as a model.
  std::string name;
  std::string_view signature = "\x93NUMPY";
};

std::vector<old_output> old_outputs_in(const fs::path& folder) {
  std::vector<old_output> kinds{
      {"*", "report.html", "<!DOCTYPE html>\n<html lang=\"en\">"},
      {"*", "placement.csv", "\"unit\",\"pe\"\r\n"},
      {"sweep", "sweep.csv", "\""},
      {"som", "codebook.npy"},
      {"*backprop", "outputs.npy"},
      {"recurrent-backprop", "weights.npy"},
      {"hopfield", "recalled.npy"},
      {"hopfield", "energy.npy"},
      {"bam", "recalled.npy"},
      {"boltzmann", "completed.npy"},
      {"boltzmann", "weights.npy"},
      {"colouring", "colours.npy"},
      {"colouring", "colours.csv", "\"vertex\",\"colour\"\r\n"},
      {"network", "outputs.npy"},
      {"network", "units.csv", "\"id\",\"layer\",\"name\",\"output\"\r\n"},
      {"nil", "weights.csv", "\"node\",\"function\","}};
  // A net's layers are numbered without a gap.
  for (std::size_t layer = 1; exists(folder / fmt::format("weights_{}.npy", layer)); ++layer) {
    kinds.push_back({"backprop", fmt::format("weights_{}.npy", layer)});
  }
  return kinds;
}

written_files list_old_outputs(const fs::path& result, const std::string& model) {
  // A sweep wrote its report just after its result.
  const auto written_last =
      last_write_time(result) + std::chrono::seconds(model == "sweep" ? 1 : 0);
  written_files found{{result.filename(), hash_file(result)}};
  const std::vector<old_output> old_outputs = old_outputs_in(result.parent_path());
  for (const fs::path& file : fs::directory_iterator(result.parent_path())) {
    // Where the experiment read a file, the result went to NAME.out.EXTENSION.
    const bool was_moved = file.stem().extension() == ".out";
    const fs::path name = was_moved ? file.stem().stem() += file.extension() : file.filename();
    const bool was_input = exists(fs::path(file).replace_extension(".out") += file.extension());
    const auto is_such = [&](const old_output& kind) {
      return fnmatch(kind.model, model.c_str(), 0) == 0 && name == kind.name &&
             starts_with(file, kind.signature);
    };
    if (is_plain_file(file) && !was_input && last_write_time(file) <= written_last &&
        std::ranges::any_of(old_outputs, is_such)) {
      found.emplace(file.filename(), hash_file(file));
    }
  }
  return found;
}

written_files find_old_outputs(const fs::path& folder) {
  if (const json result = read_json(folder / "result.json");
      result.contains("digest") && result.contains("model") && result["model"].is_string() &&
      !result.contains("version")) {
    return list_old_outputs(folder / "result.json", result["model"]);
  }
  const json sweep = read_json(folder / "sweep.json");
  return sweep.contains("planned") && !sweep.contains("version")
             ? list_old_outputs(folder / "sweep.json", "sweep")
             : written_files();
}

}  // namespace

std::uint64_t hash_file(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::vector<char> chunk(std::size_t{1} << 20U);
  std::uint64_t hash = 0;
  while (stream.read(chunk.data(), std::ssize(chunk)).gcount() > 0) {
    hash = hash_bytes(std::as_bytes(std::span(chunk).first(stream.gcount())), hash);
  }
  return hash;
}

written_files find_unchanged_files(const fs::path& folder) {
  const json listed = read_json(folder / written_files_name);
  if (!listed.is_array()) {
    return find_old_outputs(folder);
  }
  written_files found;
  for (const json& entry : listed) {
    if (entry.is_array() && entry.size() == 2 && entry[0].is_string()) {
      // No list can name a file outside its folder.
      const fs::path name = fs::path(entry[0].get<std::string>()).filename();
      if (is_plain_file(folder / name) && entry[1] == hash_file(folder / name)) {
        found.emplace(name, entry[1]);
      }
    }
  }
  return found;
}

void list_written_files(const fs::path& folder, const written_files& files) {
  json listed = json::array();
  for (const auto& [name, hash] : files) {
    listed.push_back(json::array({name, hash}));
  }
  const fs::path draft = (folder / written_files_name) += ".partial";
  remove(draft);
  output_file file(draft, (folder / written_files_name).string());
  file.write(as_text(listed));
  file.close();
  rename(draft, folder / written_files_name);
}

}  // namespace ganglion::frontend
