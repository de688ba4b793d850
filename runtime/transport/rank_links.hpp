#pragma once

#include <optional>
#include <string>

namespace ganglion {

/// All that ganglion needs of MPI. That is in a module of its own, so that only those who use it
/// need it installed, or wait for it to load. Calls must come one at a time.
class rank_links {
public:
  static constexpr int tags = 32'000;  ///< MPI promises 32,767.

  struct letter {
    std::size_t rank = 0;  ///< The other side's.
    int tag = 0;
    std::string bytes;
  };

  /// Waits for the other ranks.
  virtual ~rank_links() = default;

  virtual std::size_t rank() const = 0;
  virtual std::size_t size() const = 0;
  virtual std::size_t ranks_on_this_computer() const = 0;

  /// Does not wait. Letters between two ranks keep their order.
  virtual void send(letter sent) = 0;
  /// Also moves on what is being sent.
  virtual std::optional<letter> try_to_receive() = 0;
};

}  // namespace ganglion

/// The module's entry. The caller owns the result.
extern "C" ganglion::rank_links* ganglion_start_mpi();
