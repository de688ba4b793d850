#include "supervisor.hpp"

namespace ganglion::frontend {

namespace {

struct interpreter_state {
  std::atomic<int> working = 0;
  std::atomic<std::thread::id> ending_thread;
  std::atomic<pid_t> process = 0;  ///< That `working` counts in. A fork has none of those threads.
};

interpreter_state& interpreter() {
  static interpreter_state state;
  return state;
}

bool is_left_behind(std::thread::id worker) {
  const std::thread::id ending = interpreter().ending_thread;
  return ending != std::thread::id() && ending != worker;
}

}  // namespace

bool supervisor::should_stop() {
  constexpr std::chrono::milliseconds check_interval{100};
  if (std::this_thread::get_id() == worker_.load() && clock::now() > next_check_) {
    call_python([] {
      if (PyErr_CheckSignals() != 0) {
        throw py::error_already_set();
      }
    });
    next_check_ = clock::now() + check_interval;
  }
  return has_raised_ || is_left_behind(worker_);
}

void supervisor::call_python(const std::function<void()>& callback) {
  if (has_raised_) {
    return;
  }
  const py::gil_scoped_acquire held;
  try {
    callback();
  } catch (py::error_already_set& error) {
    raised_.emplace(std::move(error));
    has_raised_ = true;
  }
}

void supervisor::require_idle() const {
  if (is_working_) {
    throw run_error(
        "this simulation is running; use it from one thread at a time, and in an observer use the "
        "view that it is given");
  }
}

void supervisor::work(const std::function<void()>& action) {
  const auto occupied = occupy();
  if (is_left_behind(std::this_thread::get_id())) {
    throw run_error("the interpreter is ending");
  }
  if (interpreter().process.exchange(getpid()) != getpid()) {
    interpreter().working = 0;
  }
  ++interpreter().working;
  worker_ = std::this_thread::get_id();
  next_check_ = clock::now() + std::chrono::milliseconds(10);
  std::exception_ptr failure;
  {
    const py::gil_scoped_release released;
    try {
      action();
    } catch (...) {
      failure = std::current_exception();
    }
  }
  --interpreter().working;
  if (has_raised_.exchange(false)) {
    throw py::error_already_set(std::exchange(raised_, std::nullopt).value());
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

void supervisor::stop_all() {
  interpreter().ending_thread = std::this_thread::get_id();
  const py::gil_scoped_release released;
  while (interpreter().process == getpid() && interpreter().working > 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace ganglion::frontend
