#include <fmt/format.h>
#include <zlib.h>

#include "models/data_helpers.hpp"

namespace ganglion::test::binary_data_test {
namespace {

using namespace std::string_literals;

template <class T>
std::string bytes_of(std::vector<T> values, bool is_big_endian = false) {
  std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  for (std::size_t at = 0; is_big_endian && at < bytes.size(); at += sizeof(T)) {
    std::reverse(bytes.data() + at, bytes.data() + at + sizeof(T));
  }
  return bytes;
}

std::string npy(std::string_view type, std::string_view shape, const std::string& values,
                bool is_fortran = false) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type,
                  is_fortran ? "True" : "False", shape);
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + values;
}

std::string gzipped(const std::string& bytes) {
  gzFile file = gzopen(scratch_path("zipped").c_str(), "wb");
  gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
  gzclose(file);
  return read_file(scratch_path("zipped"));
}

TEST_CASE("npy files of the usual types and both orders give the same rows") {
  for (const std::string& file : {
           npy("<f4", "2, 3", bytes_of<float>({1, 2, 3, 4, 5, 6})),
           npy(">f8", "2, 3", bytes_of<double>({1, 2, 3, 4, 5, 6}, true)),
           npy("<f2", "2, 3",
               bytes_of<std::uint16_t>({0x3C00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600})),
           npy("|u1", "2, 3", "\1\2\3\4\5\6"),
           npy(">i2", "2, 1, 3", bytes_of<std::int16_t>({1, 2, 3, 4, 5, 6}, true)),
           npy("<i8", "2, 3", bytes_of<std::int64_t>({1, 4, 2, 5, 3, 6}), true),
           npy("<u4", "2, 3", bytes_of<std::uint32_t>({1, 2, 3, 4, 5, 6})),
       }) {
    INFO(file.substr(10, 60));
    CHECK(inputs_of(file) == floats{1, 2, 3, 4, 5, 6});
    CHECK(load(gzipped(file)).train.inputs.cols == 3);
  }
  CHECK(inputs_of(npy("|i1", "2,", "\xFF\2")) == floats{-1, 2});
  CHECK(inputs_of(npy("|b1", "2,", "\1\0"s)) == floats{1, 0});
  CHECK(inputs_of(npy("|u1", "2, 2, 2", "\1\5\3\7\2\6\4\10", true)) ==
        floats{1, 2, 3, 4, 5, 6, 7, 8});
}

TEST_CASE("an IDX file of pictures keeps their shape") {
  write_file("labels", gzipped("\0\0\x08\1\0\0\0\2\7\3"s));
  const dataset data =
      load("\0\0\x08\3\0\0\0\2\0\0\0\1\0\0\0\2\1\2\3\xFF"s, "train_labels = 'labels'");
  CHECK(data.train.inputs.values == floats{1, 2, 3, 255});
  CHECK(data.picture == std::array<std::size_t, 3>{1, 2, 1});
  CHECK(data.train.classes == std::vector<std::uint32_t>{1, 0});
}

TEST_CASE("a binary file that is cut anywhere is refused") {
  const std::string whole = npy("<f4", "2, 2", bytes_of<float>({1, 2, 3, 4}));
  for (const std::string& file :
       {whole, gzipped(whole), "\0\0\x08\2\0\0\0\2\0\0\0\1\1\2"s, gzipped("1,2\n3,4\n")}) {
    CHECK(fault_in(file) == "nothing was thrown");
    for (std::size_t size = 0; size < file.size(); ++size) {
      INFO(size, " of ", file.size(), " bytes");
      check_holds(fault_in(file.substr(0, size)), {"rows"});
    }
  }
}

TEST_CASE("a header that promises more than the file holds is refused at once") {
  const std::string boast = npy("<f4", "4000000000, 4000000000", "abcd");
  check_holds(fault_in(boast), {"rows: ", "header"});
  check_holds(fault_in(gzipped(boast)), {"rows: ", "header"});
  check_holds(fault_in("\0\0\x08\2\x7F\0\0\0\0\0\1\0abc"s), {"rows: ", "header"});
  check_holds(fault_in(npy("<U3", "1,", "abc")), {"no plain number"});
  check_holds(fault_in(npy("<f4", "2, 1", bytes_of<float>({1, NAN}))), {"row 2", "missing"});
}

TEST_CASE("whole labels that a float or a double would merge stay apart") {
  using names = std::vector<std::string>;
  write_file("labels",
             npy("<i8", "3,", bytes_of<std::int64_t>({20240101, 20240100, (1LL << 60) + 1})));
  CHECK(load("1\n2\n3\n", "train_labels = 'labels'").class_names ==
        names{"20240100", "20240101", "1152921504606846977"});
  CHECK(load(npy("<f8", "2, 2", bytes_of<double>({1, 2, 20240101, 20240100}), true), "label = 2")
            .class_names == names{"20240100", "20240101"});
  CHECK(load("1,900719925474099201\n2,900719925474099202\n", "label = 2").class_names.size() == 2);
}

TEST_CASE("gzip streams may follow each other but other bytes may not") {
  CHECK(inputs_of(gzipped("1,2\n") + gzipped("3,4\n") + "\0\0"s) == floats{1, 2, 3, 4});
  check_holds(fault_in(gzipped("1,2\n") + "3,4\n"), {"rows", "follow the end"});
  CHECK(inputs_of(gzipped("1,2\n") + "3,4\n", "strict = false") == floats{1, 2});
}

}  // namespace
}  // namespace ganglion::test::binary_data_test
