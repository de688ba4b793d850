#include <ganglion/detail/wording.hpp>
#include <ganglion/parameters.hpp>

#include "helpers/experiments.hpp"

namespace ganglion::test::parameters_test {
namespace {

std::string fault_in(const std::string& toml) {
  return message_of([&] {
    const setting file = parse_toml(toml);
    parameters keys(file);
    keys.count("size", "how many", {.min = 1, .max = 9});
    keys.real("rate", "how fast", {.fallback = 0.5, .above = 0, .max = 1});
    keys.choice<int>("shape", "which", {"round", "square"});
    keys.finish();
  });
}

TEST_CASE("values at the edges of their ranges are accepted") {
  CHECK(fault_in("size = 1\nrate = 1") == "nothing was thrown");
  CHECK(fault_in("size = 9\nrate = 1e-30\nshape = 'square'") == "nothing was thrown");
}

TEST_CASE("a bad value is refused with file and line and key") {
  check_holds(fault_in("\nsize = 10"), {"test.toml:2: size", "from 1 to 9", "found 10"});
  check_holds(fault_in("size = 3.0"), {"test.toml:1: size", "whole number", "found 3.0"});
  check_holds(fault_in("size = '3'"), {"found the text '3'"});
  for (const std::string rate : {"0", "1e-60", "1.01", "nan", "inf", "true", "[1]"}) {
    check_holds(fault_in("size = 1\nrate = " + rate), {"test.toml:2: rate", "above 0"});
  }
}

TEST_CASE("a typo is reported as one and not as the key that is missing") {
  check_holds(fault_in("szie = 3"), {"test.toml:1: szie", "unknown key", "did you mean 'size'?"});
  check_holds(fault_in("size = 3\nshape = 'Round'"), {"did you mean 'round'?"});
  check_holds(fault_in("size = 3\nshape = 'oblong'"), {"choose from 'round', 'square'"});
  check_holds(fault_in("rate = 1"), {"size", "missing", "how many"});
}

TEST_CASE("numbers and users' text are worded for people") {
  CHECK(counted(1, "row") == "1 row");
  CHECK(counted(1234567, "row") == "1,234,567 rows");
  CHECK(byte_size(3.4e9) == "3.4 GB");
  CHECK(excerpt("\x1b[2J").find('\x1b') == std::string::npos);
  CHECK(excerpt(std::string(5000, 'a')).size() < 100);
}

}  // namespace
}  // namespace ganglion::test::parameters_test
