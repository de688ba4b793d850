#include "shell/layer_view.hpp"

#include <fmt/core.h>

#include <ganglion/control.hpp>
#include <ganglion/wording.hpp>

#include "output/layer_shape.hpp"
#include "output/terminal.hpp"
#include "shell/net_text.hpp"
#include "shell/text_map.hpp"
#include "shell/unit_range.hpp"

namespace ganglion::cli {

namespace {

constexpr std::size_t pairs_max = 1'000'000;

class layer_view final : public view {
public:
  layer_view(host& net, const registry& types) : net_(&net), text_(net, types) {}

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
    net_->edit(edits);
  }

  void disconnect(arguments& words) override {
    std::vector<connection_ends> pairs = take_pairs(words);
    take_site(words, pairs);
    std::vector<edit::any> edits;
    edits.reserve(pairs.size());
    for (const connection_ends& ends : pairs) {
      edits.emplace_back(edit::disconnect{ends});
    }
    net_->edit(edits);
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

}  // namespace ganglion::cli
