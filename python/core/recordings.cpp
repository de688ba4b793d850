#include "recordings.hpp"

namespace ganglion::frontend {

/// Without `row_starts`, each member has one value.
void recordings::recording::keep(std::uint64_t step, std::span<const std::byte> all,
                                 element_type element, std::span<const std::size_t> row_starts) {
  const std::size_t before = values.size();
  if (!chosen.units) {
    values.insert(values.end(), all.begin(), all.end());
  }
  const auto start_of = [&](std::size_t member) {
    return all.data() + (row_starts.empty() ? member : row_starts[member]) * element.size;
  };
  for (const std::uint32_t member : members) {
    values.insert(values.end(), start_of(member), start_of(member + 1));
  }
  if (type == 0) {
    type = type_letter(element, chosen.field);
    row_bytes = values.size();
  }
  if (values.size() - before == row_bytes) {
    steps.push_back(static_cast<std::int64_t>(step));
    next = step + std::min(every, never - step);
  } else {
    values.resize(before);  // An edit or a batch has changed its shape, which ends it.
    next = never;
  }
}

std::size_t recordings::add(simulation& net, const field_choice& chosen, std::uint64_t every) {
  net_ = &net;
  recording made{chosen, members_of(chosen), every};
  const field_values now = net.read(chosen.layer, chosen.field);
  made.keep(net.steps(), now.bytes, now.element, now.row_starts);
  all_.push_back(std::move(made));
  return all_.size() - 1;
}

py::tuple recordings::take(std::size_t number) {
  recording& own = all_.at(number);
  return py::make_tuple(take_array(std::exchange(own.steps, {})),
                        take_bytes(std::exchange(own.values, {}), own.type));
}

std::uint64_t recordings::next_look(std::uint64_t /*earliest*/) const {
  return all_.empty() ? never : std::ranges::min_element(all_, {}, &recording::next)->next;
}

void recordings::on_look(run_view& run) {
  for (recording& own : all_) {
    const auto& [layer, field, units] = own.chosen;
    if (own.next > run.steps()) {
      continue;
    }
    // Under the simulated clock, only the view has the values that the step left.
    if (const auto flat = run.simulated_time() ? std::nullopt : net_->flat_element(layer, field)) {
      scratch_.resize(run.net().at(layer).size * flat->size);
      net_->read_flat(layer, field, scratch_);
      own.keep(run.steps(), scratch_, *flat, {});
    } else if (run.holds_every_unit_at_its_step()) {
      const field_values now = run.gather(layer, field);
      own.keep(run.steps(), now.bytes, now.element, now.row_starts);
    } else {
      own.next += own.every;
    }
  }
}

}  // namespace ganglion::frontend
