#include "pe/source_census.hpp"

#include <algorithm>

namespace ganglion {

bool source_census::takes_all(std::size_t sources_read) const {
  return model_->slot_routing() != nullptr ? sources_read == width()
                                           : 4 * sources_read > 3 * width();
}

template <class Visit>
void source_census::for_each_row(Visit visit) const {
  std::vector<connection> row;
  for (const projection_id id : model_->schema().at(channel_).readers) {
    const wiring& wires = model_->wiring(id);
    const auto members = model_->members_on(model_->net().at(id).target, pe_);
    for (auto [index, end] = wires.reach_among(members); index < end; ++index) {
      wires.connections_of(members[index], row);
      if (!visit(row)) {
        return;
      }
      if (wires.has_one_row() && !row.empty()) {
        break;
      }
    }
  }
}

latch_layout source_census::survey() const {
  std::vector<bool> is_read(width());
  std::vector<std::uint32_t> read;
  for_each_row([&](const std::vector<connection>& row) {
    for (const connection& one : row) {
      if (!is_read[one.source]) {
        is_read[one.source] = true;
        read.push_back(one.source);
      }
    }
    return !takes_all(read.size());
  });
  if (takes_all(read.size())) {
    return {width()};
  }
  std::ranges::sort(read);
  return {read.size(), std::move(read)};
}

bool source_census::count(projection_id id, const rewiring& change) {
  bool is_here = false;
  std::vector<connection> row;
  for (const std::uint32_t member : change.targets) {
    if (model_->owner(model_->net().at(id).target, member) != pe_) {
      continue;
    }
    is_here = true;
    if (uses_.empty()) {
      break;
    }
    if (change.before) {
      change.before->connections_of(member, row);
      std::ranges::for_each(row, [&](const connection& one) { --uses_[one.source]; });
    }
    model_->wiring(id).connections_of(member, row);
    std::ranges::for_each(row, [&](const connection& one) { ++uses_[one.source]; });
  }
  return is_here;
}

latch_layout source_census::follow_edits(const latch_layout& before) {
  bool may_differ = false;
  for (const auto& [id, change] : model_->wired().rewirings()) {
    if (model_->net().at(id).source == channel_ && count(id, change)) {
      may_differ |= change.loses_a_source || before.count < width();
    }
  }
  if (!may_differ) {
    return before;
  }
  if (uses_.empty()) {
    uses_.resize(width());
    for_each_row([&](const std::vector<connection>& row) {
      std::ranges::for_each(row, [&](const connection& one) { ++uses_[one.source]; });
      return true;
    });
  }
  if (takes_all(uses_.size() - std::ranges::count(uses_, 0U))) {
    return {width()};
  }
  std::vector<std::uint32_t> read;
  for (std::uint32_t source = 0; source < uses_.size(); ++source) {
    if (uses_[source] > 0) {
      read.push_back(source);
    }
  }
  return {read.size(), std::move(read)};
}

}  // namespace ganglion
