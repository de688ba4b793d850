#include "values.hpp"

#include <fmt/format.h>

#include <ganglion/detail/memory.hpp>
#include <ganglion/plugin.hpp>

#include "output/result.hpp"
#include "report/page.hpp"

namespace ganglion::frontend {

namespace {

/// A setting that Python has had made, and only passes on.
struct held_value {
  setting value;
};

template <class Value>
using packed_array = py::array_t<Value, py::array::c_style | py::array::forcecast>;

template <class Value>
std::vector<Value> copy_of(const py::array& source) {
  require_memory(2.0 * sizeof(Value) * static_cast<double>(source.size()), "an array",
                 "give a smaller one");
  const packed_array<Value> values(source);
  return {values.data(), values.data() + values.size()};
}

number_array to_numbers(const py::array& source) {
  number_array made{{source.shape(), source.shape() + source.ndim()}};
  const bool is_real = source.dtype().kind() == 'f';
  if (source.itemsize() <= (is_real ? 4 : 2)) {
    made.values = copy_of<float>(source);
    made.is_whole = !is_real;
  } else if (is_real) {
    made.values = copy_of<double>(source);
  } else {
    made.values = copy_of<std::int64_t>(source);
  }
  return made;
}

held_value hold_sparse(std::array<std::uint32_t, 2> shape, const packed_array<std::uint32_t>& rows,
                       const packed_array<std::uint32_t>& cols, const py::array& values) {
  number_array made = to_numbers(values);
  made.shape = {shape[0], shape[1]};
  made.is_sparse = true;
  for (py::ssize_t index = 0; index < std::min(rows.size(), cols.size()); ++index) {
    made.cells.push_back({rows.data()[index], cols.data()[index]});
  }
  return {setting::array(std::move(made))};
}

setting convert_value(py::handle value, const setting_origin& origin, std::size_t depth) {
  setting result;
  result.set_origin(origin);
  if (depth > toml_depth_max) {
    result.refuse(fmt::format("this is nested more than {} deep", toml_depth_max));
  }
  const auto within = [&](const std::string& part) {
    return setting_origin{origin.source, 0, origin.key + (origin.key.empty() ? "" : ".") + part};
  };
  if (py::isinstance<py::dict>(value)) {
    for (const auto& [key, entry] : value.cast<py::dict>()) {
      const auto name = key.cast<std::string>();
      result.set(name, convert_value(entry, within(name), depth + 1));
    }
  } else if (py::isinstance<py::list>(value)) {
    std::vector<setting> items;
    for (const py::handle item : value) {
      // With no lines to go by, a table is known by its number.
      const bool is_table = py::isinstance<py::dict>(item);
      items.push_back(convert_value(
          item, is_table ? within(std::to_string(items.size() + 1)) : origin, depth + 1));
    }
    result = setting::list(std::move(items));
  } else if (py::isinstance<py::bool_>(value)) {
    result = value.cast<bool>();
  } else if (py::isinstance<py::int_>(value)) {
    result = value.cast<std::int64_t>();
  } else if (py::isinstance<py::float_>(value)) {
    result = value.cast<double>();
  } else if (py::isinstance<held_value>(value)) {
    result = value.cast<const held_value&>().value;
  } else {
    result = value.cast<std::string>();
  }
  result.set_origin(origin);
  return result;
}

py::array to_python(named_array source) {
  if (!source.integers.empty()) {
    return take_array(std::move(source.integers), source.shape);
  }
  if (source.is_whole) {
    return take_array(std::vector<std::int32_t>(source.values.begin(), source.values.end()),
                      source.shape);
  }
  return take_array(std::move(source.values), source.shape);
}

}  // namespace

py::str to_python(std::string_view text) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

py::list to_python(const std::vector<std::string>& texts) {
  py::list all;
  for (const std::string& text : texts) {
    all.append(to_python(text));
  }
  return all;
}

py::tuple to_python(const named_table& table) {
  py::list rows;
  for (const auto& row : table.rows) {
    py::list cells;
    for (const named_table::cell& each : row) {
      const auto* text = std::get_if<std::string>(&each);
      cells.append(text != nullptr ? to_python(*text) : py::cast(each));
    }
    rows.append(cells);
  }
  return py::make_tuple(to_python(table.columns), rows);
}

setting to_setting(py::handle value, const setting_origin& origin) {
  return convert_value(value, origin, 0);
}

std::vector<setting> to_changes(const py::dict& values, const std::string& name,
                                const std::string& file) {
  const auto source = std::make_shared<const setting_source>(
      setting_source{name, std::filesystem::path(file).parent_path()});
  std::vector<setting> changes;
  for (const auto& [key, value] : values) {
    changes.push_back(to_setting(value, {source, 0, key.cast<std::string>()}));
  }
  return changes;
}

file_request to_request(const py::object& request, registry& types) {
  for (const std::string& library : request.attr("plugins").cast<std::vector<std::string>>()) {
    load_plugin(types, library);
  }
  file_request made{request.attr("file").cast<std::string>()};
  if (const py::object contents = request.attr("contents"); !contents.is_none()) {
    made.contents = to_setting(contents, {std::make_shared<const setting_source>()});
  }
  made.changes = to_changes(request.attr("changes"), "set", made.file);
  return made;
}

py::dict describe_result(const json& report, const experiment& trial, experiment_result& result) {
  py::dict all;
  all["report"] = to_python(report_page(report));
  all["json"] = to_python(as_text(result_json(trial, result)));
  all["summary"] = to_python(as_lines(summarise(trial, result)));
  all["notes"] = to_python(result.notes);
  const py::dict arrays;
  for (named_array& each : result.findings.arrays) {
    const py::str name = to_python(each.name);
    arrays[name] = to_python(std::move(each));
  }
  if (!result.placement.empty()) {
    std::vector<std::int64_t> owners;
    std::ranges::transform(result.placement, std::back_inserter(owners),
                           [](node_id pe) { return index_of(pe); });
    arrays["placement"] = take_array(std::move(owners));
  }
  all["arrays"] = arrays;
  const py::dict tables;
  for (const named_table& each : result.findings.tables) {
    tables[to_python(each.name)] = to_python(each);
  }
  all["tables"] = tables;
  return all;
}

void bind_values(py::module_& core) {
  const py::class_<held_value> held(core, "Held");
  core.def("hold_array",
           [](const py::array& values) { return held_value{setting::array(to_numbers(values))}; });
  core.def("hold_sparse", hold_sparse);
  core.def("hold_text", [](const std::string& label, std::string bytes) {
    return held_value{setting::held_file(label, std::move(bytes))};
  });
}

}  // namespace ganglion::frontend
