#include <ganglion/scan.hpp>

#include "runtime/test_units.hpp"

namespace ganglion::test::scan_test {
namespace {

struct scanner : unit_type {
  using unit_type::unit_type;

  state<float> value{this, "value"};
  segmented_scan sums{this, "sums", 4};

  void define() override {
    process("start").reads_only().posts_only(sums.first()).run([this](unit u) {
      sums.start(u, value[u]);
    });
    process("end").reads_only(sums.last()).posts_only().run([this](unit u) {
      value[u] = sums.total(u);
    });
  }
};

constexpr std::size_t size = 40;
const std::vector<scan_segment> segments{{0, 0}, {1, 16}, {29, 19}, {30, 32}, {39, 38}};

std::vector<float> scanned(const rig& where, const registry& types,
                           const std::vector<float>& values) {
  network net;
  const layer_id cells = net.add({"cells", "scanner", size, {}, {{"value", list_of(values)}}});
  plan step{connect_scan(net, cells, "sums", 4, segments)};
  step.phases.insert(step.phases.begin(), {{cells, "start"}});
  step.phases.push_back({{cells, "end"}});
  host running(net, where.hardware, types, 1, where.options);
  running.repeat(step, 1);
  CHECK((running.traffic().packets > 0) == (running.actors().pes > 1));
  return read(running, cells, "value");
}

TEST_CASE("a segmented scan sums within its segments and gives the same bits on every machine") {
  registry types = test_types();
  types.units.add<scanner>("scanner", "");
  const std::vector<float> values = random_floats(size, 1);
  std::vector<double> wanted(values.begin(), values.end());
  for (const auto [first, last] : segments) {
    for (std::uint32_t at = first; at != last;) {
      const std::uint32_t before = first < last ? at++ : at--;
      wanted[at] += wanted[before];
    }
  }
  check_same_everywhere(types, [&](const rig& where) {
    const std::vector<float> found = scanned(where, types, values);
    check_close(found, wanted, 1e-5);
    return hash_bytes(std::as_bytes(std::span(found)), 0);
  });
}

TEST_CASE("segments that overlap or do not fit are refused") {
  const auto said = [](const std::vector<scan_segment>& given) {
    network net;
    return message_of([&] {
      connect_scan(net, net.add({"cells", "scanner", size}), "sums", 4, given);
    });
  };
  check_holds(said({{0, 5}, {9, 5}}), {"unit 5 twice"});
  check_holds(said({{38, 40}}), {"unit 40"});
  check_holds(said({{0, 16}}), {"4 stages", "needs 5"});
  CHECK(said({{0, 15}}) == "nothing was thrown");
}

}  // namespace
}  // namespace ganglion::test::scan_test
