#include <ganglion/random.hpp>

#include <Random123/philox.h>
#include <xxhash.h>

#include <numeric>

#include <ganglion/maths.hpp>

namespace ganglion {

namespace {

std::uint32_t low_half(std::uint64_t value) {
  return static_cast<std::uint32_t>(value);
}

std::uint32_t high_half(std::uint64_t value) {
  return static_cast<std::uint32_t>(value >> 32U);
}

double in_unit_interval(std::uint64_t bits) {
  return static_cast<double>((bits >> 11U) + 1) * 0x1p-53;
}

float below_one(std::uint64_t bits) {
  return static_cast<float>(static_cast<std::int32_t>(bits >> 40U)) * 0x1p-24F;
}

/// One vector of AVX2. More gain little, and a unit with few connections would waste them.
constexpr std::uint32_t batch_size = 8;

enum class run_of { moments, subjects };

/// The first two words of Philox, for each of a run of draws.
struct word_batch {
  std::array<std::uint32_t, batch_size> high;
  std::array<std::uint32_t, batch_size> low;

  std::uint64_t word(std::size_t index) const {
    return std::uint64_t{high[index]} << 32U | low[index];
  }
};

// The compiler vectorises the loop.
#if defined(__x86_64__) && !defined(__clang__)
[[gnu::target_clones("avx2", "default"), gnu::flatten]]
#endif
word_batch
draw_batch(std::uint64_t key, draw first, run_of rising) {
  const philox4x32_key_t halves{{low_half(key), high_half(key)}};
  word_batch batch{};
  for (std::uint32_t index = 0; index < batch_size; ++index) {
    const std::uint32_t moments = rising == run_of::moments ? index : 0;
    const std::uint32_t moment = low_half(first.moment) + moments;
    const std::uint32_t carry = moment < moments ? 1 : 0;
    const philox4x32_ctr_t counter{
        {first.subject + index - moments, moment, high_half(first.moment) + carry, first.variant}};
    const auto words = philox4x32(counter, halves);
    batch.high[index] = words[0];
    batch.low[index] = words[1];
  }
  return batch;
}

}  // namespace

randomness::randomness(std::uint64_t seed, std::string_view purpose, std::uint64_t instance)
    : key_(scramble(seed)) {
  for (const char letter : purpose) {
    key_ = scramble(key_ + static_cast<unsigned char>(letter));
  }
  key_ = scramble(key_ + instance);
}

std::array<std::uint64_t, 2> randomness::bits(draw which, std::uint32_t attempt) const {
  const philox4x32_ctr_t counter{
      {which.subject, low_half(which.moment), high_half(which.moment), which.variant}};
  const philox4x32_key_t key{{low_half(key_) + attempt, high_half(key_)}};
  const auto words = philox4x32(counter, key);
  return {std::uint64_t{words[0]} << 32U | words[1], std::uint64_t{words[2]} << 32U | words[3]};
}

float randomness::uniform(draw which) const {
  return below_one(bits(which)[0]);
}

template <class Take>
void randomness::for_each_moment(draw first, std::size_t count, Take take) const {
  constexpr std::size_t worthwhile_min = 6;
  std::size_t done = 0;
  while (count - done >= worthwhile_min) {
    const word_batch batch =
        draw_batch(key_, {first.subject, first.moment + done, first.variant}, run_of::moments);
    for (std::size_t index = 0; index < batch_size && done < count; ++index, ++done) {
      take(done, batch.word(index));
    }
  }
  for (; done < count; ++done) {
    take(done, bits({first.subject, first.moment + done, first.variant})[0]);
  }
}

void randomness::uniform(draw first, std::span<float> values) const {
  for_each_moment(first, values.size(),
                  [&](std::size_t index, std::uint64_t word) { values[index] = below_one(word); });
}

void randomness::up_to_moment(draw first, std::span<std::uint32_t> values) const {
  for_each_moment(first, values.size(), [&](std::size_t index, std::uint64_t word) {
    values[index] = low_half(word % (first.moment + index + 1));
  });
}

double randomness::fine_uniform(draw which) const {
  return in_unit_interval(bits(which)[0]);
}

// Marsaglia's polar method, which needs no trigonometry.
double randomness::normal(draw which) const {
  for (std::uint32_t attempt = 0;; ++attempt) {
    const auto words = bits(which, attempt);
    const double x = 2 * in_unit_interval(words[0]) - 1;
    const double y = 2 * in_unit_interval(words[1]) - 1;
    const double squared = x * x + y * y;
    if (squared > 0 && squared < 1) {
      return x * std::sqrt(-2 * maths::log(squared) / squared);
    }
  }
}

std::uint32_t randomness::below(std::uint32_t bound, draw which) const {
  // With 64 bits behind it, the remainder's bias is under 2^-32.
  return low_half(bits(which)[0] % bound);
}

std::vector<std::uint32_t> randomness::permutation(std::size_t count, std::uint64_t moment) const {
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0U);
  word_batch batch{};
  for (std::uint32_t last = 1; last < count; ++last) {
    if (last % batch_size == 0 || last == 1) {
      batch = draw_batch(key_, {.subject = last - last % batch_size, .moment = moment},
                         run_of::subjects);
    }
    std::swap(order[last], order[batch.word(last % batch_size) % (std::uint64_t{last} + 1)]);
  }
  return order;
}

std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace ganglion
