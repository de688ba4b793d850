#pragma once

#include <filesystem>
#include <string>

namespace ganglion {

/// The shared library that holds a function.
std::filesystem::path library_holding(const void* function);

/// Compiles C++ against ganglion's headers and the library that holds the function `linked`, loads
/// it for good, and returns the address of a symbol. The compiler is $CXX, or c++. Its work is
/// kept, by content, in the user's cache folder. Any thread may call this. Throws `input_error`.
const void* load_native_code(const std::string& source, const std::string& symbol,
                             const void* linked);

}  // namespace ganglion
