#include <ganglion/error.hpp>

#include <fmt/format.h>

namespace ganglion {

void rethrow_naming(std::string_view who) {
  try {
    throw;
  } catch (const input_error&) {
    throw;
  } catch (const run_error&) {
    throw;
  } catch (const interrupted&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw run_error(fmt::format("{} threw an exception: {}", who, error.what()));
  } catch (...) {
    throw run_error(fmt::format("{} threw something that is no std::exception", who));
  }
}

}  // namespace ganglion
