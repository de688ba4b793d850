#pragma once

#include <stdexcept>
#include <string_view>

namespace ganglion {

/// A file, setting or description that cannot be used. The message names the place and the remedy.
class input_error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A run that began and could not finish.
class run_error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A run that was asked to stop, and did so between two steps.
class interrupted : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// One that had to break a step off for that, so nothing was saved and its host is spent.
class abandoned : public interrupted {
public:
  using interrupted::interrupted;
};

/// For a `catch` around code that users write. Throws the exception again: as it is if it is one of
/// the above, and else as a `run_error` that says `who` threw it.
[[noreturn]] void rethrow_naming(std::string_view who);

}  // namespace ganglion
