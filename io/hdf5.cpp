#include <ganglion/io/hdf5.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <nlohmann/json.hpp>

#include <ganglion/detail/memory.hpp>
#include <ganglion/error.hpp>
#include <ganglion/io/native_code.hpp>

#include "child_process.hpp"

namespace ganglion {

namespace {

/// The reader lies beside this library.
std::string output_of_reader(std::vector<std::string> arguments) {
  const std::string reader = library_holding(reinterpret_cast<const void*>(&output_of_reader))
                                 .replace_filename("ganglion-read-hdf5");
  arguments.insert(arguments.begin(), reader);
  try {
    return run_child(std::move(arguments), child_errors::dropped).output;
  } catch (const std::system_error& error) {
    throw input_error(
        fmt::format("cannot start '{}': {}; this build may have been made without HDF5", reader,
                    error.code().message()));
  }
}

hdf5_item item_from(std::string name, nlohmann::json& sent) {
  hdf5_item item{.name = std::move(name),
                 .shape = sent.value("shape", std::vector<std::size_t>()),
                 .texts = sent.value("texts", std::vector<std::string>()),
                 .fault = sent.value("fault", "")};
  if (sent.contains("numbers")) {
    const std::vector<std::uint8_t> bytes = std::move(sent["numbers"].get_binary());
    item.numbers.resize(bytes.size() / sizeof(double));
    std::copy_n(bytes.begin(), item.numbers.size() * sizeof(double),
                reinterpret_cast<std::uint8_t*>(item.numbers.data()));
  }
  for (const auto& member : sent["members"].items()) {
    item.members.push_back(item_from(member.key(), member.value()));
  }
  return item;
}

}  // namespace

const hdf5_item* hdf5_item::find(std::string_view member) const {
  const auto found = std::ranges::lower_bound(members, member, {}, &hdf5_item::name);
  return found != members.end() && found->name == member ? &*found : nullptr;
}

hdf5_item read_hdf5(const std::filesystem::path& file, const std::string& passed_over) {
  // The values are held up to four times on their way here.
  const double bytes_max = std::min(memory_bytes_max() / 5, 4e9);
  nlohmann::json sent = nlohmann::json::from_cbor(
      output_of_reader({absolute(file), passed_over, fmt::format("{:.0f}", bytes_max)}), true,
      false);
  if (!sent.is_object()) {
    throw input_error(file.string() + ": it is damaged; save it again");
  }
  hdf5_item root = item_from("", sent);
  if (!root.fault.empty()) {
    throw input_error(fmt::format("{}: {}", file.string(), root.fault));
  }
  return root;
}

}  // namespace ganglion
