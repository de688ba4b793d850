// ganglion-read-hdf5 FILE PASSED_OVER BYTES_MAX writes a file's tree as CBOR. See
// ganglion/io/hdf5.hpp.

#include <hdf5.h>
#include <sys/resource.h>

#include <iostream>
#include <nlohmann/json.hpp>

namespace {

using json = nlohmann::json;

constexpr int depth_max = 70;
constexpr double bytes_per_item = 4096;
constexpr std::size_t items_max = 200'000;
constexpr rlim_t seconds_max = 30;

/// Why an item cannot be read.
struct fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class Number>
Number sound(Number result) {
  if (result < 0) {
    throw fault("it is damaged");
  }
  return result;
}

class handle {
public:
  explicit handle(hid_t id) : id_(sound(id)) {}
  handle(const handle&) = delete;
  handle& operator=(const handle&) = delete;
  ~handle() { H5Idec_ref(id_); }

  hid_t operator*() const { return id_; }

private:
  hid_t id_;
};

class tree_reader {
public:
  tree_reader(std::string passed_over, double bytes_max)
      : passed_over_(std::move(passed_over)), bytes_left_(bytes_max) {}

  json read_group(hid_t group, int depth) {
    if (depth > depth_max) {
      throw fault("its groups lie too deep, or within themselves");
    }
    std::vector<std::pair<std::string, H5L_type_t>> links;
    const auto note = [](hid_t, const char* name, const H5L_info_t* link, void* list) -> herr_t {
      auto& all = *static_cast<decltype(links)*>(list);
      all.emplace_back(name, link->type);
      return all.size() > items_max ? -1 : 0;
    };
    sound(H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &links));
    json members = json::object();
    for (const auto& [name, type] : links) {
      if (++items_ > items_max) {
        throw std::length_error("it holds more than 200,000 groups and datasets");
      }
      try {
        members[name] = read_member(group, name, type, depth);
      } catch (const fault& error) {
        members[name] = {{"fault", error.what()}};
      }
    }
    return {{"members", std::move(members)}};
  }

private:
  json read_member(hid_t group, const std::string& name, H5L_type_t link, int depth) {
    if (link != H5L_TYPE_HARD) {
      throw fault("it is a link to somewhere else, which is not followed");
    }
    const handle item(H5Oopen(group, name.c_str(), H5P_DEFAULT));
    if (H5Iget_type(*item) == H5I_DATASET) {
      return read_dataset(*item);
    }
    // One that has a type is a part of the graph, whatever its name.
    const bool is_passed_over = name == passed_over_ && H5Lexists(group, "type", H5P_DEFAULT) > 0;
    return is_passed_over ? json::object() : read_group(*item, depth + 1);
  }

  void take_room(double bytes) {
    if (bytes > bytes_left_) {
      throw fault("it is too large for this computer's memory, or for the limit of 4 GB in all");
    }
    bytes_left_ -= bytes;
  }

  json read_dataset(hid_t data) {
    // Before anything else, since even its extent may be looked up in other files.
    const handle storage(H5Dget_create_plist(data));
    if (H5Pget_layout(*storage) == H5D_VIRTUAL || H5Pget_external_count(*storage) != 0) {
      throw fault("its values lie in another file, which is not read");
    }
    for (int index = 0; index < H5Pget_nfilters(*storage); ++index) {
      if (H5Zfilter_avail(H5Pget_filter2(*storage, index, nullptr, nullptr, nullptr, 0, nullptr,
                                         nullptr)) <= 0) {
        throw fault("its compression is not known; save it with gzip");
      }
    }
    const handle space(H5Dget_space(data));
    std::vector<hsize_t> shape(sound(H5Sget_simple_extent_ndims(*space)));
    sound(H5Sget_simple_extent_dims(*space, shape.data(), nullptr));
    double count = H5Sget_simple_extent_type(*space) == H5S_NULL ? 0 : 1;
    for (const hsize_t length : shape) {
      count *= static_cast<double>(length);
    }
    const handle type(H5Dget_type(data));
    json result{{"shape", shape}};
    if (H5Tget_class(*type) == H5T_STRING) {
      take_room(count * (static_cast<double>(H5Tget_size(*type)) + bytes_per_item));
      result["texts"] = read_texts(data, *type, static_cast<std::size_t>(count));
    } else if (count > 0) {
      take_room(count * sizeof(double));
      std::vector<std::uint8_t> bytes(static_cast<std::size_t>(count) * sizeof(double));
      if (H5Dread(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()) < 0) {
        throw fault("it is damaged, or holds no numbers");
      }
      result["numbers"] = json::binary(std::move(bytes));
    }
    return result;
  }

  static std::vector<std::string> read_texts(hid_t data, hid_t type, std::size_t count) {
    std::vector<std::string> texts;
    if (H5Tis_variable_str(type) > 0) {
      std::vector<char*> starts(count);  // The process ends too soon for them to need freeing.
      sound(H5Dread(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, static_cast<void*>(starts.data())));
      for (const char* start : starts) {
        texts.emplace_back(start != nullptr ? start : "");
      }
      return texts;
    }
    const std::size_t width = H5Tget_size(type);
    std::string all(count * width, '\0');
    sound(H5Dread(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, all.data()));
    for (std::size_t index = 0; index < count; ++index) {
      const std::string padded = all.substr(index * width, width);
      texts.push_back(padded.substr(0, padded.find('\0')));
    }
    return texts;
  }

  std::string passed_over_;
  double bytes_left_;
  std::size_t items_ = 0;
};

json read_file(const char* file, const char* passed_over, double bytes_max) try {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  H5PLset_loading_state(0);  // Or a file could have a library loaded, as a filter.
  const handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(*access, false, true);
  const hid_t opened = H5Fopen(file, H5F_ACC_RDONLY, *access);
  if (opened < 0) {
    throw fault("it is no HDF5 file, or is damaged or cut short");
  }
  return tree_reader(passed_over, bytes_max).read_group(opened, 0);
} catch (const std::exception& error) {
  return {{"fault", error.what()}};
}

void set_limit(int resource, rlim_t most) {
  const rlimit both{most, most};
  setrlimit(resource, &both);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) {
    return 2;
  }
  const double bytes_max = std::stod(argv[3]);
  set_limit(RLIMIT_CORE, 0);
  set_limit(RLIMIT_CPU, seconds_max);
  set_limit(RLIMIT_AS, static_cast<rlim_t>(2 * bytes_max + 5e8));
  json::to_cbor(read_file(argv[1], argv[2], bytes_max), std::cout);
  std::cout.flush();
  std::_Exit(0);  // HDF5 would tidy up, and may stumble over a damaged file again.
} catch (const std::exception&) {
  return 1;
}
