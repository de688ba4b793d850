// The methods that Python calls on a `live_run`.

#include <fmt/format.h>

#include <ganglion/control.hpp>
#include <ganglion/detail/wording.hpp>

#include "live_run.hpp"
#include "output/traffic.hpp"

namespace ganglion::frontend {

namespace {

using parts = live_run::parts;

std::span<std::byte> bytes_of(py::array& values) {
  return {static_cast<std::byte*>(values.mutable_data()),
          static_cast<std::size_t>(values.nbytes())};
}

/// Without the starts of rows, each unit has one value.
py::tuple read_field(live_run& self, const std::string& text) {
  parts& own = self.idle();
  const field_choice chosen = own.choose(text);
  const auto flat = own.net().flat_element(chosen.layer, chosen.field);
  const std::size_t size = own.net().net().at(chosen.layer).size;
  const py::tuple choice = describe_choice(own.net().net(), chosen);
  if (flat) {
    py::array values(py::dtype(std::string{type_letter(*flat, text)}), std::vector{size});
    const std::span<std::byte> room = bytes_of(values);
    self.work([&](parts& all) { all.net().read_flat(chosen.layer, chosen.field, room); });
    return py::make_tuple(py::make_tuple(values, py::none()), choice);
  }
  field_values rows;
  self.work([&](parts& all) { rows = all.net().read(chosen.layer, chosen.field); });
  return py::make_tuple(to_python(std::move(rows), text), choice);
}

/// The type and the shape of a whole field that has one value for each unit.
std::optional<std::pair<char, std::vector<std::size_t>>> flat_form(live_run& self,
                                                                   const std::string& text) {
  parts& own = self.idle();
  const field_choice chosen = own.choose(text);
  const auto flat = own.net().flat_element(chosen.layer, chosen.field);
  if (!flat || chosen.units) {
    return std::nullopt;
  }
  const layer& whole = own.net().net().at(chosen.layer);
  return {{type_letter(*flat, text), whole.cols != 0
                                         ? std::vector{whole.size / whole.cols, whole.cols}
                                         : std::vector{whole.size}}};
}

/// A neuron's parameter that has no meaning would end the run at its next step.
void require_meaning(parts& own, const field_choice& chosen, std::span<const std::byte> bytes) {
  if (!own.trial.value().size().is_spiking || bytes.empty()) {
    return;
  }
  const unit_instance type = own.type_of(chosen.layer);
  const auto index = find_named(type.definition().fields, chosen.field);
  if (!index || type.definition().fields[*index]->role != field_role::property) {
    return;
  }
  const std::span values(reinterpret_cast<const float*>(bytes.data()),
                         bytes.size() / sizeof(float));
  const auto [least, greatest] = std::ranges::minmax(values);
  const auto lost = std::ranges::find_if(values, [](float each) { return std::isnan(each); });
  for (const float each : {lost != values.end() ? *lost : least, greatest}) {
    setting value(double{each});
    value.set_origin({nullptr, 0, own.net().net().at(chosen.layer).name + '.' + chosen.field});
    value.as_real(type.definition().fields[*index]->rule);
  }
}

/// Takes all the values of a field, as `read_field` gives them.
void write_field(live_run& self, const std::string& text, const py::array& values) {
  if ((values.flags() & py::array::c_style) == 0) {
    throw input_error("the values must lie side by side");
  }
  const std::span bytes(static_cast<const std::byte*>(values.data()),
                        static_cast<std::size_t>(values.nbytes()));
  self.work([&](parts& own) {
    const field_choice chosen = own.choose(text);
    if (chosen.field.find(':') != std::string::npos) {
      throw input_error(excerpt(text) + " is the runtime's own record, and can only be read");
    }
    require_meaning(own, chosen, bytes);
    if (own.net().flat_element(chosen.layer, chosen.field)) {
      own.net().write_flat(chosen.layer, chosen.field, bytes);
    } else {
      field_values rows = own.net().read(chosen.layer, chosen.field);
      if (rows.bytes.size() != bytes.size()) {
        throw input_error(excerpt(text) + " has another number of values");
      }
      std::ranges::copy(bytes, rows.bytes.begin());
      own.net().write(chosen.layer, chosen.field, std::move(rows));
    }
    own.run.value().note_change();
  });
}

/// Those of a text such as "cells[2:5]" that are still there.
std::vector<unit_ref> units_in(parts& own, const std::string& text) {
  const field_choice chosen = choose_field(own.net().net(), text);
  if (!chosen.field.empty()) {
    throw input_error(
        fmt::format("{} names a field; give a layer, or some of its units", excerpt(text)));
  }
  const layer& whole = own.net().net().at(chosen.layer);
  std::vector<unit_ref> units;
  for (const std::uint32_t member : chosen.units ? members_of(chosen) : whole.members()) {
    if (!whole.removed.contains(member)) {
      units.push_back({chosen.layer, member});
    }
  }
  return units;
}

void make_edits(live_run& self, const std::function<std::vector<edit::any>(parts&)>& list) {
  self.work([&](parts& own) {
    const std::string& kind = own.trial.value().kind();
    if (kind != "network" && kind != "spiking") {
      throw input_error(fmt::format(
          "the model {} relies on the shape of its net, so that takes no edits", excerpt(kind)));
    }
    own.net().edit(list(own));
    own.run.value().note_change();
  });
}

/// Parts each pair, and with a weight joins it anew.
void rewire(live_run& self, const std::string& from, const std::string& to, const std::string& site,
            std::optional<float> weight) {
  make_edits(self, [&](parts& own) {
    constexpr std::size_t pairs_max = 1'000'000;
    const std::vector<unit_ref> sources = units_in(own, from);
    const std::vector<unit_ref> targets = units_in(own, to);
    if (sources.size() * targets.size() > pairs_max) {
      throw input_error(
          fmt::format("one call joins or parts up to {} pairs", with_commas(pairs_max)));
    }
    std::vector<edit::any> edits;
    for (const unit_ref target : targets) {
      for (const unit_ref source : sources) {
        edits.emplace_back(edit::disconnect{{source, target, site}});
        if (weight) {
          edits.emplace_back(edit::connect{{source, target, site}, *weight});
        }
      }
    }
    return edits;
  });
}

void hold_units(live_run& self, const std::string& text, bool is_clamped) {
  self.work([&](parts& own) {
    const std::vector<unit_ref> units = units_in(own, text);
    std::vector<std::uint32_t> members;
    std::ranges::transform(units, std::back_inserter(members), &unit_ref::member);
    if (!units.empty()) {
      host& net = own.run.value().net();
      is_clamped ? clamp(net, units.front().layer, members)
                 : release(net, units.front().layer, members);
    }
    own.run.value().note_change();
  });
}

/// `table` counts from 1.
std::vector<projection_id> projections_of(parts& own, std::int64_t table) {
  const std::vector<index_range> tables = own.trial.value().driver().connect_tables();
  if (table < 1 || table > std::ssize(tables)) {
    throw input_error(
        fmt::format("there is no [[connect]] table {}; the experiment has {}, numbered from 1",
                    table, tables.size()));
  }
  std::vector<projection_id> ids;
  for (auto [index, end] = tables[table - 1]; index < end; ++index) {
    ids.push_back(id_at<projection_id>(index));
  }
  return ids;
}

py::list list_connections(live_run& self, std::int64_t table) {
  std::vector<connection_list> lists;
  std::optional<double> dt;
  self.work([&](parts& own) {
    dt = own.trial.value().size().is_spiking ? std::optional(own.net().net().time_step())
                                             : std::nullopt;
    for (const projection_id id : projections_of(own, table)) {
      lists.push_back(own.net().list_connections(id));
    }
  });
  py::list all;
  for (connection_list& each : lists) {
    all.append(py::make_tuple(
        take_array(std::move(each.sources)), take_array(std::move(each.targets)),
        take_array(std::move(each.weights)), take_array(std::move(each.delays)), dt));
  }
  return all;
}

void write_weights(live_run& self, std::int64_t table, std::size_t part,
                   const py::array_t<float, py::array::c_style | py::array::forcecast>& weights) {
  const std::span values(weights.data(), static_cast<std::size_t>(weights.size()));
  self.work([&](parts& own) {
    own.net().write_weights(projections_of(own, table).at(part), values);
    own.run.value().note_change();
  });
}

py::list list_layers(live_run& self) {
  parts& own = self.idle();
  py::list all;
  // A copy, since Python may let another thread edit the net while it makes the list.
  for (const layer& each : std::vector(own.net().net().layers())) {
    all.append(py::make_tuple(to_python(each.name), to_python(each.unit_type), each.size, each.cols,
                              to_python(each.names ? *each.names : std::vector<std::string>())));
  }
  return all;
}

std::vector<std::string> list_fields(live_run& self, const std::string& name) {
  parts& own = self.idle();
  const unit_instance type = own.type_of(own.net().net().layer_named(name));
  std::vector<std::string> names = names_of(type.definition().fields);
  for (const auto& input : type.definition().inputs) {
    if (input->is_site()) {
      names.push_back(input->name);
    }
    if (input->is_site() || input->takes_spikes) {
      names.push_back(input->name + ".weights");
    }
  }
  return names;
}

py::dict take_result(live_run& self) {
  experiment_result result;
  json report;
  self.work([&](parts& own) {
    result = own.run.value().score();
    own.report.value().note_layout(own.net().net(), own.net().placement());
    report = own.report.value().as_json({std::filesystem::path(own.file).filename()},
                                        own.trial.value(), result);
  });
  parts& own = self.idle();
  const auto guard = self.control().occupy();
  py::dict all = describe_result(report, own.trial.value(), result);
  if (own.keeps_spikes) {
    all["arrays"]["spikes"] = own.spikes.rows();
  }
  return all;
}

template <class Ask>
auto answer(live_run& self, Ask ask) {
  std::invoke_result_t<Ask, parts&> result{};
  self.work([&](parts& own) { result = ask(own); });
  return result;
}

void bind_changes(py::class_<live_run>& type) {
  type.def("write", write_field)
      .def("write_weights", write_weights)
      .def("rewire", rewire)
      .def("hold", hold_units)
      .def("add",
           [](live_run& self, const std::string& name, std::size_t count,
              const std::map<std::string, float>& initial) {
             make_edits(self, [&](parts& own) {
               return std::vector<edit::any>(count,
                                             edit::add{own.net().net().layer_named(name), initial});
             });
           })
      .def("remove",
           [](live_run& self, const std::string& text) {
             make_edits(self, [&](parts& own) {
               std::vector<edit::any> edits;
               for (const unit_ref unit : units_in(own, text)) {
                 edits.emplace_back(edit::remove{unit});
               }
               return edits;
             });
           })
      .def("reset", [](live_run& self) {
        self.work([](parts& own) {
          own.run.value().net().reset();
          own.run.value().note_change();
        });
      });
}

}  // namespace

void bind_live_run(py::module_& core) {
  py::class_<live_run> type(core, "LiveRun");
  type.def(py::init<const py::object&, const std::optional<std::string>&, bool, live_run*,
                    const live_run::new_fields&>())
      .def("close", &live_run::close)
      .def("advance",
           [](live_run& self, std::optional<std::uint64_t> steps) {
             return answer(self, [&](parts& own) { return own.advance(steps, self.control()); });
           })
      .def("steps", [](live_run& self) { return self.idle().net().steps(); })
      .def("has_ended", [](live_run& self) { return self.idle().run.value().has_ended(); })
      .def("notes", [](live_run& self) { return to_python(self.idle().trial.value().notes()); })
      .def("layers", list_layers)
      .def("fields", list_fields)
      .def("read", read_field)
      .def("flat_form", flat_form)
      .def("connections", list_connections)
      .def("result", take_result)
      .def("digest",
           [](live_run& self) {
             return answer(self, [](parts& own) { return own.net().digest(); });
           })
      .def("traffic",
           [](live_run& self) {
             return answer(self,
                           [](parts& own) { return as_text(traffic_json(own.net().traffic())); });
           })
      .def("save",
           [](live_run& self, const std::string& file) {
             const auto note = answer(self, [&](parts& own) { return own.run.value().save(file); });
             return to_python(note ? std::vector{*note} : std::vector<std::string>());
           })
      .def("spikes",
           [](live_run& self, const std::optional<std::string>& name, std::uint64_t first_step) {
             parts& own = self.idle();
             if (!own.keeps_spikes) {
               throw input_error("this simulation has no spikes, or was told not to keep them");
             }
             return own.spikes.rows(
                 name ? std::optional(own.net().net().layer_named(*name)) : std::nullopt,
                 first_step);
           })
      .def("clear_spikes", [](live_run& self) { self.idle().spikes.clear(); })
      .def("record",
           [](live_run& self, const std::string& text, std::uint64_t every) {
             return answer(self, [&](parts& own) {
               return own.samples.add(own.net(), own.choose(text),
                                      std::max<std::uint64_t>(every, 1));
             });
           })
      .def("take_samples",
           [](live_run& self, std::size_t number) { return self.idle().samples.take(number); })
      .def("stop_recording",
           [](live_run& self, std::size_t number) { self.idle().samples.stop(number); });
  bind_changes(type);
}

}  // namespace ganglion::frontend
