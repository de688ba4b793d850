#pragma once

// Between Python's values and ours. All of it needs the GIL.

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <ganglion/experiment.hpp>

#include "input/experiment_file.hpp"
#include "output/json.hpp"

namespace ganglion::frontend {

namespace py = pybind11;

/// Bytes that are no UTF-8 are replaced.
py::str to_python(std::string_view text);
py::list to_python(const std::vector<std::string>& texts);
/// Its columns' names, and a list for each row.
py::tuple to_python(const named_table& table);

/// An array that owns the values, without a copy.
template <class Value, class Shown = Value>
py::array_t<Shown> take_array(std::vector<Value> values, std::vector<std::size_t> shape = {}) {
  auto held = std::make_unique<std::vector<Value>>(std::move(values));
  const py::capsule owner(held.get(), [](void* old) {
    const std::unique_ptr<std::vector<Value>> dropped(static_cast<std::vector<Value>*>(old));
  });
  const std::vector<Value>& kept = *held.release();
  return py::array_t<Shown>(shape.empty() ? std::vector{kept.size()} : std::move(shape),
                            reinterpret_cast<const Shown*>(kept.data()), owner);
}

/// Takes what `ganglion._settings.plain` gives.
setting to_setting(py::handle value, const setting_origin& origin);
/// Each gets its key as its origin, and its paths start beside `file`.
std::vector<setting> to_changes(const py::dict& values, const std::string& name,
                                const std::string& file);
/// From a `ganglion._settings.Request`. It adds the plug-ins that it has besides the experiment's.
file_request to_request(const py::object& request, registry& types);

/// All that a `ganglion.Result` holds. It uses the arrays up.
py::dict describe_result(const json& report, const experiment& trial, experiment_result& result);

void bind_values(py::module_& core);

}  // namespace ganglion::frontend
