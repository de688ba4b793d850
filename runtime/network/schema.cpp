#include "network/schema.hpp"

#include <ganglion/detail/overloaded.hpp>
#include <ganglion/site.hpp>

#include "network/pattern_rows.hpp"
#include "network/spiking_rules.hpp"

namespace ganglion {

namespace {

std::shared_ptr<const unit_instance> make_prototype(const layer& description,
                                                    const registry& types) {
  parameters keys(description.parameters);
  auto prototype =
      std::make_shared<const unit_instance>(types, description.unit_type, keys, description.sites);
  keys.finish();
  for (const auto& input : prototype->definition().inputs) {
    if (input->is_site()) {
      parameters site_keys(input->site_parameters);
      read_site_parameters(types, input->site_type, site_keys);
      site_keys.finish();
    }
  }
  return prototype;
}

}  // namespace

schema::schema(const network& net, const registry& types, const schema* earlier) : net_(&net) {
  if (net.layers().empty()) {
    throw input_error("the network has no layer; add one");
  }
  for (std::size_t index = 0; index < net.layers().size(); ++index) {
    add_layer(id_at<layer_id>(index), earlier != nullptr
                                          ? earlier->layers_[index].prototype
                                          : make_prototype(net.layers()[index], types));
    check_spiking_layer(*this, id_at<layer_id>(index));
  }
  if (unit_count_ == 0) {
    throw input_error("the network has no unit; it needs at least one");
  }
  for (std::size_t index = 0; index < net.channels().size(); ++index) {
    add_channel(id_at<channel_id>(index), types);
  }
  for (std::size_t index = 0; index < net.projections().size(); ++index) {
    add_projection(id_at<projection_id>(index),
                   earlier != nullptr && !net.projections()[index].is_added);
  }
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    require_sources(id_at<layer_id>(index));
    add_mail(id_at<layer_id>(index), earlier);
  }
}

void schema::require_sources(layer_id id) const {
  const unit_definition& type = at(id).definition();
  for (std::size_t input = 0; input < type.inputs.size() && !type.spiking; ++input) {
    const std::size_t sources = at(id).projections_by_input[input].size();
    if (!type.inputs[input]->is_site() && type.is_free_standing && sources == 0) {
      refuse(id, fmt::format("its inbox '{}' needs a source", type.inputs[input]->name));
    }
    if (!type.inputs[input]->is_site() && !type.is_free_standing && sources != 1) {
      refuse(id, fmt::format("its signal '{}' needs exactly one source", type.inputs[input]->name));
    }
  }
}

void schema::add_mail(layer_id id, const schema* earlier) {
  layer_schema& own = layers_[index_of(id)];
  const unit_definition& type = own.definition();
  for (const element_type& taken : type.message_types) {
    const auto known = std::ranges::find(message_types_, taken);
    own.message_numbers.push_back(static_cast<std::uint32_t>(known - message_types_.begin()));
    if (known == message_types_.end()) {
      message_types_.push_back(taken);
    }
  }
  has_mailbox_or_timer_ |= type.has_mailbox_or_timer();
  if (type.has_mailbox_or_timer() && net_->lanes_max() > 1) {
    refuse(id, "it takes messages or has a timer, so the net cannot run in batches");
  }
  if (earlier != nullptr) {
    own.layers_referred_to = earlier->at(id).layers_referred_to;
    return;
  }
  for (const std::optional<setting>& name : type.layer_references) {
    const std::string text = name ? name->as_text() : "";
    own.layers_referred_to.push_back(name ? name->blame([&] { return net_->layer_named(text, id); })
                                          : id);
  }
}

std::size_t schema::site_count() const {
  std::size_t sites = 0;
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    for (const auto& input : layers_[index].definition().inputs) {
      sites += input->is_site() || input->takes_spikes ? net_->layers()[index].unit_count() : 0;
    }
  }
  return sites;
}

unit_id schema::id_of(layer_id layer, std::uint32_t member) const {
  const ganglion::layer& description = net_->at(layer);
  return member < description.original_size()
             ? id_at<unit_id>(at(layer).first_unit + member)
             : description.added[member - description.original_size()].id;
}

void schema::refuse(layer_id layer, std::string_view why) const {
  throw input_error(fmt::format("layer {}: {}", excerpt(net_->at(layer).name), why));
}

void schema::add_layer(layer_id id, std::shared_ptr<const unit_instance> prototype) {
  const layer& description = net_->at(id);
  if (description.cols != 0 && description.size % description.cols != 0) {
    refuse(id, fmt::format("its {} do not make rows of {}", counted(description.size, "unit"),
                           description.cols));
  }
  if (description.size > units_max - unit_count_) {
    refuse(id, fmt::format("its {} take the net past the limit of {}; make it smaller",
                           counted(description.size, "unit"), with_commas(units_max)));
  }
  auto& added = layers_.emplace_back(layer_schema{std::move(prototype), original_unit_count_});
  unit_count_ += description.unit_count();
  original_unit_count_ += description.original_size();

  const auto& fields = added.definition().fields;
  const auto require_float = [&](const std::string& name) {
    if (fields[resolve(id, "field", fields, name)]->element != element_of<float>()) {
      refuse(id, fmt::format("its field '{}' is no float, so it takes no initial value", name));
    }
  };
  added.projections_by_input.resize(added.definition().inputs.size());
  for (const auto& [name, source] : description.initial) {
    require_float(name);
    const auto* values = std::get_if<listed>(&source);
    if (values != nullptr && (*values)->size() != description.original_size()) {
      refuse(id, fmt::format("'{}' has {} for {}", name, counted((*values)->size(), "value"),
                             counted(description.original_size(), "unit")));
    }
  }
  for (const added_unit& unit : description.added) {
    for (const auto& given : unit.initial) {
      require_float(given.first);
    }
  }
}

void schema::add_channel(channel_id id, const registry& types) {
  const auto of_output = [&](const channel::output& output) -> channel_schema {
    const auto& fields = at(output.layer).definition().fields;
    const std::size_t field = resolve(output.layer, "field", fields, output.field);
    if (fields[field]->role != field_role::output) {
      refuse(output.layer, fmt::format("its field '{}' is no output", output.field));
    }
    layers_[index_of(output.layer)].outputs.push_back(id);
    const layer& source = net_->at(output.layer);
    return {.name = excerpt(source.name + "." + output.field),
            .element = fields[field]->element,
            .width = source.size,
            .layer = output.layer,
            .field = field,
            .is_events = fields[field]->is_events};
  };
  const auto of_reduction = [&](const channel::reduction& reduction) -> channel_schema {
    const reduction_type& type = types.reductions.at(reduction.type).make;
    auto& source = channels_.at(index_of(reduction.source));
    if (!std::holds_alternative<channel::output>(net_->at(reduction.source)) ||
        source.element != type.input) {
      throw input_error(fmt::format("the reduction '{}' takes an output of another type than {}",
                                    reduction.type, source.name));
    }
    source.reductions.push_back(id);
    return {.name = fmt::format("the {} of {}", reduction.type, source.name),
            .element = type.result,
            .layer = source.layer,
            .field = source.field,
            .reduction = &type};
  };
  const auto of_feed = [](const channel::feed& feed) -> channel_schema {
    if (feed.width == 0 || feed.width > units_max) {
      throw input_error(
          fmt::format("the feed '{}' must hold 1 to {} values", feed.name, with_commas(units_max)));
    }
    return {"the feed " + excerpt(feed.name), feed.element, feed.width, feed.per_lane};
  };
  const auto of_constant = [](const channel::constant&) -> channel_schema {
    return {"a constant", element_of<float>(), 1, false};
  };
  channels_.push_back(
      std::visit(overloaded{of_output, of_reduction, of_feed, of_constant}, net_->at(id)));
}

void schema::add_projection(projection_id id, bool is_checked) {
  const projection& description = net_->at(id);
  auto& target = layers_.at(index_of(description.target));
  auto& source = channels_.at(index_of(description.source));
  const auto& inputs = target.definition().inputs;
  const std::size_t input = resolve(description.target, "input", inputs, description.input);
  if (source.element != inputs[input]->element) {
    refuse(description.target, fmt::format("its input '{}' takes another type of value than {}",
                                           description.input, source.name));
  }
  const bool is_output = std::holds_alternative<channel::output>(net_->at(description.source));
  const slice all_sources = is_output ? net_->at(source.layer).shape() : slice::whole(source.width);
  const slice all_targets = net_->at(description.target).shape();
  projection_schema added{input, description.sources.value_or(all_sources),
                          description.targets.value_or(all_targets)};
  if (!added.sources.lies_within(source.width) || !added.targets.lies_within(all_targets.size())) {
    refuse(description.target, fmt::format("a slice from {} reaches outside", source.name));
  }
  added.is_full = joins_all_pairs(*net_, id) && added.sources.size() == source.width &&
                  added.targets.size() == all_targets.size() && !added.sources.listed &&
                  !added.targets.listed && description.cuts.empty() &&
                  (!is_output || net_->at(source.layer).removed.empty());
  if (!inputs[input]->is_site() && !target.definition().is_free_standing && !is_spiking() &&
      (source.width != 1 || !added.is_full ||
       !std::holds_alternative<pattern::complete>(description.pattern))) {
    refuse(description.target,
           fmt::format("its signal '{}' takes one value for all units; connect {} to a site",
                       description.input, source.name));
  }
  if (const auto fault = is_checked ? "" : find_fault(*this, id, added); !fault.empty()) {
    refuse(description.target, fmt::format("from {} ({}) to its {}: {}", source.name,
                                           counted(added.sources.size(), "value"),
                                           counted(added.targets.size(), "unit"), fault));
  }
  target.projections_by_input[input].push_back(id);
  if (is_spiking()) {  // Spikes go by no latch, so nobody reads the channel.
    added.input_if_negative = check_synapses(*this, id, added);
    return projections_.push_back(added);
  }
  share_weights(id, added);
  projections_.push_back(added);
  source.readers.push_back(id);
  if (!std::ranges::binary_search(target.reads, description.source)) {
    target.reads.insert(std::ranges::lower_bound(target.reads, description.source),
                        description.source);
  }
}

void schema::share_weights(projection_id id, projection_schema& added) {
  const projection& description = net_->at(id);
  const std::size_t due = listed_weight_count(description.pattern, added);
  const auto require_count = [&](std::size_t count) {
    const bool is_by_source = !description.shared_as.empty() && joins_all_pairs(*net_, id) &&
                              count == added.sources.size();
    if (count != due && !is_by_source) {
      refuse(description.target,
             fmt::format("the pattern from {} takes {}, not {}", at(description.source).name,
                         counted(due, "weight"), count));
    }
  };
  if (!description.shared_as.empty()) {
    if (!is_regular(description.pattern)) {
      refuse(description.target,
             "only a complete, one-to-one, others, neighbourhood or convolution pattern can "
             "share its weights");
    }
    added.shares_with = shared_names_.try_emplace(description.shared_as, id).first->second;
  } else if (is_regular(description.pattern) && !description.owns_weights &&
             std::holds_alternative<float>(description.weights) &&
             !at(description.target).definition().commands_site(added.input)) {
    added.shares_with = id;
  }
  const projection_id giver = added.shares_with.value_or(id);
  const value_source& weights = net_->at(giver).weights;
  const auto* values = std::get_if<listed>(&weights);
  const std::size_t given = values != nullptr ? (*values)->size() : due;
  if (std::holds_alternative<float>(weights)) {
    added.shared_count = 1;
  } else {
    added.shared_count = giver == id ? given : at(giver).shared_count;
    require_count(added.shared_count);
  }
}

}  // namespace ganglion
