#include "population/local_population.hpp"

namespace ganglion {

namespace {

class block_population final : public local_population {
public:
  block_population(const model_context& model, layer_id layer,
                   std::span<const std::uint32_t> members, const latch_layouts& slots)
      : definition_(&model.schema().at(layer).definition()),
        members_(members.begin(), members.end()),
        units_(model, layer, members_) {
    const auto& inputs = definition_->inputs;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      sites_.push_back(inputs[input]->is_site()
                           ? std::make_unique<site_block>(model, layer, input, members_, slots)
                           : nullptr);
    }
  }

  void begin_turn(const turn_call& call, const std::shared_ptr<const program>& /*script*/,
                  const selection& units, const latch_set& latches) override {
    for (const auto& use : call.program->sites) {
      const reading value = sites_[use.input]->read(use, units, latches);
      if (const auto parent = definition_->inputs[use.input]->parent) {
        sites_[*parent]->hear(use.input, value);
      } else {
        units_.hear(use.input, value);
      }
    }
    units_.take_turn(call, units, latches, firings());
    for (const index_range run : units.runs()) {
      note_finished(run);
    }
  }

  void end_turn(const latch_set& latches) override {
    units_.issue_commands(
        [&](std::size_t site, const command& given) { sites_[site]->obey(given, latches); });
  }

  void ask(const query::any& question) override {
    units_.answer(question, answers());
    for (const auto& site : sites_) {
      if (site) {
        site->answer(question, answers());
      }
    }
  }

  std::size_t answers_missing() const override { return 0; }

  output_view output(std::size_t field) const override {
    return {&units_.store().values(field), &units_.store().posted(field)};
  }

private:
  const unit_definition* definition_;
  std::vector<std::uint32_t> members_;  ///< A copy, since an edit may replace the placement.
  block units_;
  std::vector<std::unique_ptr<site_block>> sites_;  ///< By input. Null for a signal.
};

}  // namespace

std::unique_ptr<local_population> make_block_population(const model_context& model, layer_id layer,
                                                        std::span<const std::uint32_t> members,
                                                        const latch_layouts& slots) {
  return std::make_unique<block_population>(model, layer, members, slots);
}

}  // namespace ganglion
