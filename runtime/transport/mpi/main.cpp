// The module that talks to MPI. By MPI's default, any failure of it ends all ranks.

#include <mpi.h>

#include <list>
#include <map>
#include <stdexcept>
#include <utility>

#include "transport/rank_links.hpp"

namespace ganglion {

namespace {

/// MPI counts bytes in an int, so a longer letter goes in pieces. All but the last have this tag.
constexpr std::size_t piece_bytes = std::size_t{1} << 30U;
constexpr int tag_of_piece = rank_links::tags;

class mpi_links final : public rank_links {
public:
  mpi_links() {
    int was_started = 0;
    int threading = 0;
    MPI_Initialized(&was_started);
    ends_mpi_ = was_started == 0;
    if (ends_mpi_) {
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
    }
    MPI_Query_thread(&threading);
    if (threading < MPI_THREAD_SERIALIZED) {
      throw std::runtime_error("ganglion needs an MPI with MPI_THREAD_SERIALIZED or more");
    }
    // A thread of ours looks for mail all the time, and the program's own calls would race with it.
    if (!ends_mpi_ && threading < MPI_THREAD_MULTIPLE) {
      throw std::runtime_error("a program that starts MPI itself must ask for MPI_THREAD_MULTIPLE");
    }
    MPI_Comm_dup(MPI_COMM_WORLD, &all_);
    MPI_Comm_rank(all_, &rank_);
    MPI_Comm_size(all_, &size_);
    MPI_Comm here = MPI_COMM_NULL;
    MPI_Comm_split_type(all_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &here);
    MPI_Comm_size(here, &size_here_);
    MPI_Comm_free(&here);
  }
  mpi_links(const mpi_links&) = delete;
  mpi_links& operator=(const mpi_links&) = delete;

  // A run that has failed leaves letters on their way. Each rank takes and drops them, until all
  // ranks' are out.
  ~mpi_links() override {
    while (!outgoing_.empty()) {
      try_to_receive();
    }
    MPI_Request everyone = MPI_REQUEST_NULL;
    MPI_Ibarrier(all_, &everyone);
    while (!is_done(everyone)) {
      try_to_receive();
    }
    if (ends_mpi_) {
      MPI_Finalize();
    }
  }

  std::size_t rank() const override { return rank_; }
  std::size_t size() const override { return size_; }
  std::size_t ranks_on_this_computer() const override { return size_here_; }

  void send(letter sent) override {
    std::size_t first = 0;
    for (; sent.bytes.size() - first > piece_bytes; first += piece_bytes) {
      start({sent.rank, tag_of_piece, sent.bytes.substr(first, piece_bytes)});
    }
    sent.bytes.erase(0, first);
    start(std::move(sent));
  }

  std::optional<letter> try_to_receive() override {
    outgoing_.remove_if([](outgoing& each) { return is_done(each.request); });
    int has_come = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status about{};
    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, all_, &has_come, &message, &about);
    if (has_come == 0) {
      return std::nullopt;
    }
    int count = 0;
    MPI_Get_count(&about, MPI_BYTE, &count);
    std::string& bytes = incoming_[about.MPI_SOURCE];
    bytes.resize(bytes.size() + count);
    MPI_Mrecv(bytes.data() + bytes.size() - count, count, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    if (about.MPI_TAG == tag_of_piece) {
      return std::nullopt;
    }
    return letter{static_cast<std::size_t>(about.MPI_SOURCE), about.MPI_TAG,
                  std::exchange(bytes, {})};
  }

private:
  struct outgoing {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  static bool is_done(MPI_Request& request) {
    int flag = 0;
    MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    return flag != 0;
  }

  void start(letter sent) {
    outgoing& own = outgoing_.emplace_back(outgoing{std::move(sent.bytes)});
    MPI_Isend(own.bytes.data(), static_cast<int>(own.bytes.size()), MPI_BYTE,
              static_cast<int>(sent.rank), sent.tag, all_, &own.request);
    if (is_done(own.request)) {
      outgoing_.pop_back();
    }
  }

  MPI_Comm all_ = MPI_COMM_NULL;
  bool ends_mpi_ = false;  ///< Not if the program has started it itself.
  int rank_ = 0;
  int size_ = 0;
  int size_here_ = 0;
  std::list<outgoing> outgoing_;
  std::map<int, std::string> incoming_;  ///< By rank.
};

}  // namespace

}  // namespace ganglion

ganglion::rank_links* ganglion_start_mpi() {
  return new ganglion::mpi_links;  // NOLINT(cppcoreguidelines-owning-memory): the caller takes it
}
