#pragma once

#include <string>

namespace ganglion {

/// Compiles C++ against ganglion's headers and the library that holds the function `linked`, loads
/// it for good, and returns the address of a symbol. The compiler is $CXX, or c++. Its work is
/// kept, by content, in the user's cache folder. Any thread may call this. Throws `input_error`.
const void* load_native_code(const std::string& source, const std::string& symbol,
                             const void* linked);

}  // namespace ganglion
