#include <ganglion/maths.hpp>

#include <map>
#include <set>

#include <ganglion/random.hpp>

#include "helpers/checks.hpp"

namespace ganglion::test::maths_test {
namespace {

/// The worst error, in units of the last place, over floats of every size up to `limit`.
double worst_ulps(float (*ours)(float), double (*exact)(double), float limit) {
  double worst = 0;
  for (std::uint32_t bits = 0x2000'0000; std::bit_cast<float>(bits) < limit; bits += 1999) {
    for (const float x : {std::bit_cast<float>(bits), -std::bit_cast<float>(bits)}) {
      const double ulp = std::ldexp(1, std::ilogb(exact(x)) - 23);
      worst = std::max(worst, std::fabs(ours(x) - exact(x)) / ulp);
    }
  }
  return worst;
}

TEST_CASE("exp and tanh are as accurate as they claim") {
  CHECK(worst_ulps(maths::exp, std::exp, 86.5F) <= 2);
  CHECK(worst_ulps(maths::tanh, std::tanh, 1000) <= 4);
}

TEST_CASE("the functions saturate and pass NaN on") {
  CHECK(maths::exp(0.0F) == 1);
  CHECK(maths::exp(88.7F) == doctest::Approx(3.32597e38));
  for (const float far : {88.8F, 100.0F, 1e30F, HUGE_VALF}) {
    CHECK(maths::exp(far) == HUGE_VALF);
    CHECK(maths::exp(-far) == 0);
    CHECK(maths::sigmoid(far) == 1);
    CHECK(maths::sigmoid(-far) == 0);
    CHECK(maths::tanh(-far) == -1);
  }
  CHECK(std::isnan(maths::sigmoid(NAN)));
  CHECK(std::isnan(maths::tanh(NAN)));
}

TEST_CASE("exp and log in double precision agree with the C library") {
  for (const double x : random_floats(2000, 1)) {
    CHECK(maths::exp(300 * x) / std::exp(300 * x) == doctest::Approx(1).epsilon(1e-14));
    CHECK(maths::log(std::exp(300 * x)) == doctest::Approx(300 * x).epsilon(1e-14));
  }
  CHECK(maths::log(1) == 0);
}

TEST_CASE("random numbers have the right moments") {
  const randomness random(7, "moments");
  constexpr std::uint32_t count = 100'000;
  std::array<double, 4> means{};
  for (std::uint32_t subject = 0; subject < count; ++subject) {
    means[0] += double{random.uniform({subject})} / count;
    means[1] += random.normal({subject}) / count;
    means[2] += std::pow(random.normal({subject}), 2) / count;
    means[3] += 1.0 * random.below(7, {subject}) / count;
  }
  CHECK(std::fabs(means[0] - 0.5) < 0.004);
  CHECK(std::fabs(means[1]) < 0.013);
  CHECK(std::fabs(means[2] - 1) < 0.02);
  CHECK(std::fabs(means[3] - 3) < 0.025);
}

TEST_CASE("exp_within_range gives the bits of exp") {
  int differing = 0;
  for (int step = -865'000; step <= 880'000; ++step) {
    const float x = static_cast<float>(step) / 10'000;
    differing += maths::exp_within_range(x) != maths::exp(x) ? 1 : 0;
  }
  CHECK(differing == 0);
}

TEST_CASE("each part of a draw changes the number") {
  const std::set<double> drawn{randomness(1, "a").fine_uniform({}),
                               randomness(2, "a").fine_uniform({}),
                               randomness(1, "b").fine_uniform({}),
                               randomness(1, "a", 1).fine_uniform({}),
                               randomness(1, "a").fine_uniform({1, 0, 0}),
                               randomness(1, "a").fine_uniform({0, 1, 0}),
                               randomness(1, "a").fine_uniform({0, 0, 1}),
                               randomness(1, "a").fine_uniform({0, 1ULL << 40U})};
  CHECK(drawn.size() == 8);
}

TEST_CASE("a run of draws gives the numbers of single ones") {
  const randomness random(5, "runs");
  for (const std::size_t count : {0, 1, 5, 6, 32, 37, 38, 100}) {
    INFO(count);
    std::vector<float> fractions(count);
    std::vector<std::uint32_t> choices(count);
    const std::uint64_t before_a_carry = (std::uint64_t{3} << 32U) - 20;
    random.uniform({7, before_a_carry, 2}, fractions);
    random.up_to_moment({7, 1000, 2}, choices);
    for (std::uint32_t index = 0; index < count; ++index) {
      CHECK(fractions[index] == random.uniform({7, before_a_carry + index, 2}));
      CHECK(choices[index] == random.below(1001 + index, {7, 1000 + index, 2}));
    }
  }
}

TEST_CASE("every order of three things comes up as often") {
  std::map<std::vector<std::uint32_t>, int> seen;
  for (std::uint64_t moment = 0; moment < 6000; ++moment) {
    ++seen[randomness(1, "order").permutation(3, moment)];
  }
  CHECK(seen.size() == 6);
  for (const auto& entry : seen) {
    CHECK(std::abs(entry.second - 1000) < 120);
  }
}

}  // namespace
}  // namespace ganglion::test::maths_test
