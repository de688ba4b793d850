#include "nil/ucl/loaded_function.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/detail/wording.hpp>

#include "nil/ucl/code_generator.hpp"

namespace ganglion::nil::ucl {

namespace {

class node_world final : public outside {
public:
  node_world(const unit_parts& parts, unit node, cell<float> outputs)
      : parts_(&parts), node_(node), outputs_(outputs) {}

  void send(word channel, real value) override {
    outputs_[channel + 1].set(static_cast<float>(value.value()));
  }
  word draw() override {
    return static_cast<word>(parts_->chance(0, 1U << real::bits, node_, draws_));
  }
  void go_round(offset place) override {
    // An emulated round takes about so many times as long as a native one.
    constexpr std::size_t slowness = 64;
    parts_->go_round(rounds_, slowness, place);
  }

private:
  const unit_parts* parts_;
  unit node_;
  cell<float> outputs_;
  std::uint32_t draws_ = 0;
  std::uint64_t rounds_ = 0;
};

}  // namespace

loaded_function::loaded_function(form::function whole)
    : whole_(std::move(whole)), listing_(write_assembly(whole_)), code_(assemble(listing_)) {
  if (code_.size > memory_words) {
    whole_.origin->refuse(
        whole_.first,
        fmt::format("a node of {} takes {} words, but a PE has {}; split the function, or declare "
                    "its vectors no larger than they need be",
                    excerpt(whole_.name), with_commas(code_.size), with_commas(memory_words)));
  }
  for (std::size_t index = 0; index < whole_.variables.size(); ++index) {
    addresses_.push_back(code_.labels.at(variable_label(index)));
  }
  for (std::size_t index = 0; index < whole_.processes.size(); ++index) {
    entries_.push_back(code_.labels.at(process_label(index)));
  }
}

template <class Visit>
void loaded_function::for_each_element(Visit visit) const {
  for (std::size_t index = 0; index < addresses_.size(); ++index) {
    const form::variable& owner = whole_.variables[index];
    const bool is_real = owner.type == form::number_type::real;
    for (std::size_t at = 0; at < owner.size; ++at) {
      visit(owner, owner.first + at, addresses_[index] + (is_real ? 2 * at : at));
    }
  }
}

std::uint64_t loaded_function::run(std::size_t process, std::span<const std::uint32_t> arrived,
                                   const unit_parts& parts, unit node) const {
  const std::span<double> cells = parts.memory[node];
  const auto outputs = std::ranges::find(whole_.variables, role::output, &form::variable::role);
  node_world world(parts, node,
                   {outputs != whole_.variables.end() ? &cells[outputs->first] : nullptr, nullptr,
                    whole_.outputs});
  processor pe(code_.image, world);
  for_each_element([&](const form::variable& owner, std::size_t cell, std::size_t address) {
    const bool is_real = owner.type == form::number_type::real;
    if (!(is_real ? std::isfinite(cells[cell])
                  : cells[cell] >= INT16_MIN && cells[cell] <= INT16_MAX)) {
      throw operation_fault{whole_.first,
                            fmt::format("{} holds {}, which a PE cannot", owner.name, cells[cell])};
    }
    if (!is_real) {
      pe.at(address) = static_cast<word>(cells[cell]);
    } else if (!std::ranges::binary_search(arrived, cell)) {
      const real value = real::nearest_to(cells[cell]);
      pe.at(address) = value.mantissa;
      pe.at(address + 1) = value.exponent;
    }
  });
  for (const std::uint32_t slot : arrived) {
    pe.interrupt(static_cast<word>(slot), real::nearest_to(cells[slot]));
  }
  pe.run(entries_[process]);
  for_each_element([&](const form::variable& owner, std::size_t cell, std::size_t address) {
    if (owner.role == role::weight || owner.role == role::local) {
      cells[cell] = owner.type == form::number_type::real
                        ? real{pe.at(address), pe.at(address + 1)}.value()
                        : pe.at(address);
    }
  });
  return pe.cycles();
}

}  // namespace ganglion::nil::ucl
