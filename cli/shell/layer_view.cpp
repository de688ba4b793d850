#include "shell/layer_view.hpp"

#include <fmt/format.h>

#include <ganglion/control.hpp>
#include <ganglion/detail/wording.hpp>

#include "output/net_parts.hpp"
#include "shell/net_text.hpp"
#include "shell/text_map.hpp"
#include "shell/unit_range.hpp"
#include "terminal/terminal.hpp"

namespace ganglion::frontend {

namespace {

constexpr std::size_t pairs_max = 1'000'000;

class layer_view final : public view {
public:
  layer_view(host& net, const registry& types) : net_(&net), text_(net.simulation(), types) {}

  void show(arguments& words) override {
    if (words.left() == 0 || words.accept("net")) {
      words.finish();
      return text_.show_net();
    }
    const bool wants_units = words.left() > 1 && !words.accept("layer") && words.accept("unit");
    const unit_range units = take_units(words);
    words.finish();
    if (units.is_whole && !wants_units) {
      return text_.show_layer(units.layer);
    }
    for (const std::uint32_t member : units.members) {
      net_->pause();
      text_.show_unit({units.layer, member});
    }
  }

  void draw(arguments& words) override {
    const layer_id id = net_->net().layer_named(words.word("a layer"));
    const std::string field = words.left() > 0 ? words.word("a field") : output_of(id);
    const std::uint64_t lane = words.count_if_any("a lane's number").value_or(0);
    words.finish();
    if (lane >= net_->lanes()) {
      throw input_error(
          fmt::format("the batch has {}, numbered from 0", counted(net_->lanes(), "lane")));
    }
    print(draw_as_text(text_.values_of(id, field, lane), picture_cols(net_->net().at(id))));
  }

  void set(arguments& words) override {
    const unit_range units = take_units(words);
    const std::string field = words.left() > 1 ? words.word("a field") : output_of(units.layer);
    const float value = words.real("a number");
    words.finish();
    set_field(*net_, units.layer, units.members, field, std::vector(units.members.size(), value));
  }

  void clamp(arguments& words) override {
    const unit_range units = take_units(words);
    if (words.left() == 0) {
      return ganglion::clamp(*net_, units.layer, units.members);
    }
    const std::vector values(units.members.size(), words.real("a number"));
    words.finish();
    ganglion::clamp(*net_, units.layer, units.members, output_of(units.layer), values);
  }

  void release(arguments& words) override {
    const unit_range units = take_units(words);
    words.finish();
    ganglion::release(*net_, units.layer, units.members);
  }

  void connect(arguments& words) override {
    std::vector<connection_ends> pairs = take_pairs(words);
    const float weight = words.left() > 0 ? words.real("a weight") : 1;
    take_site(words, pairs);
    std::vector<edit::any> edits;
    for (const connection_ends& ends : pairs) {
      edits.emplace_back(edit::disconnect{ends});
      edits.emplace_back(edit::connect{ends, weight});
    }
    net_->simulation().edit(edits);
  }

  void disconnect(arguments& words) override {
    std::vector<connection_ends> pairs = take_pairs(words);
    take_site(words, pairs);
    std::vector<edit::any> edits;
    std::map<std::uint32_t, std::set<std::uint32_t>> sources;
    for (const connection_ends& ends : pairs) {
      if (!sources.contains(ends.target.member)) {
        sources[ends.target.member] = sources_like(ends);
      }
      if (sources[ends.target.member].contains(ends.source.member)) {
        edits.emplace_back(edit::disconnect{ends});
      }
    }
    if (edits.empty()) {
      throw input_error(
          "no connection leads from the first of these to the second, at that site; `show unit` "
          "lists a unit's");
    }
    net_->simulation().edit(edits);
    if (edits.size() < pairs.size()) {
      print_note(fmt::format("{} of the {} were not joined",
                             with_commas(pairs.size() - edits.size()),
                             counted(pairs.size(), "pair")));
    }
  }

  void tell_if_connected(arguments& words) override {
    const std::vector<connection_ends> pairs = take_pairs(words);
    words.finish();
    print_joined(std::ranges::count_if(pairs,
                                       [&](const connection_ends& ends) {
                                         return net_->simulation().is_connected(ends.source,
                                                                                ends.target);
                                       }),
                 pairs.size());
  }

  void reset() override { net_->reset(); }
  void shake(float temperature) override { net_->shake(temperature); }

private:
  unit_range take_units(arguments& words) const {
    return find_units(net_->net(), words.word("units, such as cells[3] or cells[0:4]"));
  }

  std::string output_of(layer_id id) const {
    if (const auto field = text_.type_of(id).definition().main_output()) {
      return *field;
    }
    throw input_error("these units have no output that is a number; name a field");
  }

  std::vector<connection_ends> take_pairs(arguments& words) const {
    const unit_range from = take_units(words);
    const unit_range to = take_units(words);
    if (from.members.size() * to.members.size() > pairs_max) {
      throw input_error(
          fmt::format("one command joins or parts up to {} pairs", with_commas(pairs_max)));
    }
    std::vector<connection_ends> pairs;
    for (const std::uint32_t target : to.members) {
      for (const std::uint32_t source : from.members) {
        pairs.push_back({{from.layer, source}, {to.layer, target}});
      }
    }
    return pairs;
  }

  /// The members of the source's layer that the target reads, by the way that an edit would take.
  std::set<std::uint32_t> sources_like(const connection_ends& ends) const {
    const network& net = net_->net();
    const unit_instance source = text_.type_of(ends.source.layer);
    const unit_instance target = text_.type_of(ends.target.layer);
    const auto& fields = source.definition().fields;
    const auto& inputs = target.definition().inputs;
    const auto field = std::ranges::find(fields, field_role::output, &field_definition::role);
    const auto site = std::ranges::find_if(inputs, [&](const auto& input) {
      return (input->is_site() || input->takes_spikes) &&
             (ends.input.empty() || ends.input == input->name);
    });
    std::set<std::uint32_t> members;
    for (std::size_t index = 0;
         field != fields.end() && site != inputs.end() && index < net.projections().size();
         ++index) {
      const projection& each = net.projections()[index];
      const auto* output = std::get_if<channel::output>(&net.at(each.source));
      if (output != nullptr && output->layer == ends.source.layer &&
          output->field == (*field)->name && each.target == ends.target.layer &&
          each.input == (*site)->name) {
        std::ranges::copy(net_->sources_of(id_at<projection_id>(index), ends.target.member),
                          std::inserter(members, members.end()));
      }
    }
    return members;
  }

  static void take_site(arguments& words, std::vector<connection_ends>& pairs) {
    const std::string site = words.left() > 0 ? words.word("a site") : "";
    words.finish();
    for (connection_ends& ends : pairs) {
      ends.input = site;
    }
  }

  host* net_;
  net_text text_;
};

}  // namespace

std::unique_ptr<view> view_layers(host& net, const registry& types) {
  return std::make_unique<layer_view>(net, types);
}

}  // namespace ganglion::frontend
