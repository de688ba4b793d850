#pragma once

#include <memory>

#include <ganglion/endpoint.hpp>
#include <ganglion/registry.hpp>

namespace ganglion {

/// The ranks of the MPI job that this process is part of. Each rank makes one, once.
///
/// While it lives, every experiment of rank 0 spreads its PEs over all ranks, one run at a time.
/// The other ranks call `serve`.
class cluster {
public:
  /// Throws `input_error` if ganglion was built without MPI.
  cluster();
  cluster(const cluster&) = delete;
  cluster& operator=(const cluster&) = delete;
  /// That of rank 0 ends the others' `serve`, and any run may then only be destroyed. Each waits
  /// for all. A rank that has not served refuses rank 0's runs meanwhile.
  ~cluster();

  /// Null if there is none.
  static const cluster* joined();

  std::size_t rank() const;
  /// Every rank but 0, for `machine::workers`.
  std::vector<endpoint> workers() const;
  /// This rank's share of its computer's cores.
  std::size_t core_share() const;

  /// Runs PEs for rank 0. `types` must have all that its nets use.
  void serve(const registry& types, std::size_t threads);

private:
  friend class cluster_transport;

  std::shared_ptr<class rank_post> post_;
};

}  // namespace ganglion
