#include <ganglion/cluster.hpp>

#include <deque>

#include "transport/rank_post.hpp"
#include "transport/transport.hpp"
#include "transport/worker_session.hpp"

namespace ganglion {

namespace {

/// Rank 0 opens a run, and each rank answers with its greeting. Only then is anything
/// else sent, so a letter of another run is always one that is left over.
enum class purpose { open, data, close, quit };
constexpr int purposes = 4;

int tag_for(purpose what, int run) {
  return run * purposes + static_cast<int>(what);
}

purpose purpose_of(const rank_links::letter& received) {
  return static_cast<purpose>(received.tag % purposes);
}

int run_of(const rank_links::letter& received) {
  return received.tag / purposes;
}

/// MPI itself is the process's own.
struct membership {
  std::atomic<const cluster*> joined = nullptr;
  std::atomic<bool> has_begun = false;
  std::atomic<bool> is_in_a_run = false;
  int last_run = 0;
  bool was_dismissed = false;  ///< By rank 0.
};

membership& own_membership() {
  static membership one;
  return one;
}

/// The side of a rank other than 0. With an empty greeting it refuses every run.
class rank_server {
public:
  rank_server(rank_post& post, std::string greeting)
      : post_(&post), greeting_(std::move(greeting)) {
    post.set_reader([this](rank_links::letter received) { read(std::move(received)); });
  }
  rank_server(const rank_server&) = delete;
  rank_server& operator=(const rank_server&) = delete;
  ~rank_server() { post_->set_reader({}); }

  /// Null when there will be no more.
  std::shared_ptr<worker_session> await_run() {
    std::unique_lock guard(mutex_);
    changed_.wait(guard, [&] { return !runs_.empty(); });
    auto next = std::move(runs_.front());
    runs_.pop_front();
    return next;
  }

private:
  void read(rank_links::letter received) {
    const purpose what = purpose_of(received);
    if (what == purpose::data) {
      if (present_ && run_of(received) == run_) {
        received.rank == 0 ? present_->take(std::move(received.bytes))
                           : present_->take_from_worker(std::move(received.bytes));
      }
      return;
    }
    if (present_) {
      std::exchange(present_, nullptr)->end();
    }
    if (what == purpose::open) {
      open(run_of(received));
    }
    if (what != purpose::close) {
      const std::lock_guard guard(mutex_);
      runs_.push_back(present_);
      changed_.notify_all();
    }
  }

  void open(int run) {
    run_ = run;
    const auto send = [post = post_, run](std::size_t rank, std::string message) {
      post->send({rank, tag_for(purpose::data, run), std::move(message)});
    };
    present_ = std::make_shared<worker_session>(
        process_links{send, [post = post_] { post->look_for_mail(); }}, true);
    post_->send({0, tag_for(purpose::open, run), greeting_});
  }

  rank_post* post_;
  std::string greeting_;
  // Only the reader uses these two.
  int run_ = 0;
  std::shared_ptr<worker_session> present_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<worker_session>> runs_;
};

}  // namespace

/// The side of rank 0. Connection n leads to rank n + 1.
class cluster_transport final : public transport {
public:
  cluster_transport(const cluster& ranks, std::string greeting, transport_listener& listener)
      : post_(ranks.post_),
        ranks_(post_->links().size()),
        greeting_(std::move(greeting)),
        listener_(&listener) {
    membership& own = own_membership();
    if (own.is_in_a_run.exchange(true)) {
      throw input_error("the ranks take one run at a time; close the other first");
    }
    run_ = own.last_run = (own.last_run + 1) % (rank_links::tags / purposes);
    post_->set_reader([this](rank_links::letter received) { read(std::move(received)); });
  }
  cluster_transport(const cluster_transport&) = delete;
  cluster_transport& operator=(const cluster_transport&) = delete;

  ~cluster_transport() override {
    post_->set_reader([](const rank_links::letter&) {});
    for (std::size_t rank = 1; rank < ranks_; ++rank) {
      post_->send({rank, tag_for(purpose::close, run_)});
    }
    own_membership().is_in_a_run = false;
  }

  void dial(const endpoint& peer) override {
    post_->send({peer.port, tag_for(purpose::open, run_)});
  }
  std::uint16_t listen(const endpoint& /*own*/) override {
    throw input_error("a rank works for rank 0 through cluster::serve");
  }
  void send(connection_id connection, std::string message) override {
    post_->send({index_of(connection) + 1, tag_for(purpose::data, run_), std::move(message)});
  }
  void look_for_mail() override { post_->look_for_mail(); }

private:
  void read(rank_links::letter received) {
    if (run_of(received) != run_) {
      return;
    }
    const auto connection = id_at<connection_id>(received.rank - 1);
    if (purpose_of(received) == purpose::data) {
      listener_->on_message(connection, std::move(received.bytes));
    } else if (received.bytes == greeting_) {
      listener_->on_open(connection, "");
    } else {
      const auto cause = received.bytes.empty() ? close_cause::gave_up : close_cause::other_version;
      listener_->on_end({connection, cause, "", received.bytes});
    }
  }

  std::shared_ptr<rank_post> post_;
  std::size_t ranks_;
  std::string greeting_;
  transport_listener* listener_;
  int run_ = 0;
};

std::unique_ptr<transport> make_cluster_transport(transport_settings given,
                                                  transport_listener& listener) {
  const cluster* ranks = cluster::joined();
  if (ranks == nullptr) {
    throw input_error("this machine's workers are ranks of MPI, but no cluster is joined");
  }
  return std::make_unique<cluster_transport>(*ranks, std::move(given.greeting), listener);
}

cluster::cluster() {
  if (own_membership().has_begun) {
    throw input_error("a process can join its cluster only once");
  }
  post_ = std::make_shared<rank_post>();
  own_membership().has_begun = true;
  if (post_->links().size() > UINT16_MAX) {
    throw input_error("a cluster may have up to 65,535 ranks");
  }
  own_membership().joined = this;
}

cluster::~cluster() {
  // Rank 0 would wait for ever for the greeting of a rank that has failed early.
  if (rank() != 0 && !own_membership().was_dismissed) {
    for (rank_server server(*post_, ""); server.await_run();) {
    }
  }
  own_membership().joined = nullptr;
  for (std::size_t other = 1; rank() == 0 && other < post_->links().size(); ++other) {
    post_->send({other, tag_for(purpose::quit, 0)});
  }
  post_->shut_down();
}

const cluster* cluster::joined() {
  return own_membership().joined;
}

std::size_t cluster::rank() const {
  return post_->links().rank();
}

std::vector<endpoint> cluster::workers() const {
  std::vector<endpoint> others;
  for (std::size_t other = 1; other < post_->links().size(); ++other) {
    others.push_back(endpoint::of_rank(static_cast<std::uint16_t>(other)));
  }
  return others;
}

// A launcher may have bound the rank to its share already, or to a whole socket, or not at all.
std::size_t cluster::core_share() const {
  return std::clamp<std::size_t>(
      std::thread::hardware_concurrency() / post_->links().ranks_on_this_computer(), 1,
      core_count());
}

void cluster::serve(const registry& types, std::size_t threads) {
  rank_server server(*post_, greeting_of(types));
  while (const auto run = server.await_run()) {
    run->work(types, threads);
  }
  own_membership().was_dismissed = true;
}

}  // namespace ganglion
