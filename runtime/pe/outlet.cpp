#include "pe/outlet.hpp"

#include "pe/event_coding.hpp"
#include "population/flatten.hpp"

namespace ganglion {

namespace {

/// Selects all that a reader takes from a population.
void pick_all(const position_list& taken, std::size_t population_size, selection& picked) {
  picked.clear();
  if (!taken) {
    return picked.add({0, population_size});
  }
  for (const std::uint32_t position : *taken) {
    picked.add(position);
  }
}

}  // namespace

outlet::outlet(const partitioned_model& model, channel_id channel, node_id pe)
    : channel_(channel),
      pe_(pe),
      population_size_(model.members_on(model.schema().at(channel).layer, pe).size()),
      whole_readers_(model.whole_readers(channel)),
      may_be_silent_(
          model.schema().at(model.schema().at(channel).layer).definition().is_free_standing),
      last_posted_(population_size_),
      // Controllers and slots deal in whole vectors.
      sends_events_(model.schema().at(channel).is_events && !model.controllers().sees_outputs() &&
                    model.slot_routing() == nullptr) {}

void outlet::subscribe(node_id reader, position_list positions) {
  if (positions) {
    partial_readers_.push_back({reader, std::move(positions)});
  } else {
    whole_readers_.push_back(node_range::only(reader));
  }
  readers_are_in_order_ = false;
}

template <class Post>
void outlet::for_each_recipient(Post post) {
  if (!std::exchange(readers_are_in_order_, true)) {
    whole_readers_ = merge_ranges(std::move(whole_readers_));
    // They subscribe in any order. Those after this PE come first, to spread the load.
    std::ranges::sort(partial_readers_, {}, [&](const partial_reader& reader) {
      return std::pair(reader.pe <= pe_, reader.pe);
    });
  }
  if (!whole_readers_.empty()) {
    post(to_nodes(whole_readers_), position_list());
  }
  for (const partial_reader& reader : partial_readers_) {
    post(to_node(reader.pe), reader.positions);
  }
}

content::posting outlet::pack(const column& values, const selection& units) const {
  content::posting packed{channel_, static_cast<std::uint32_t>(units.count())};
  if (!units.empty()) {
    packed.values = payload(values.lanes() * units.count() * values.element_bytes());
  }
  std::byte* next = packed.values.data();
  if (values.element_bytes() == sizeof(float) && units.count() < floats_worth_a_call) {
    units.for_each([&](std::size_t unit) {
      copy_floats(values.lanes(), values.at(0, unit), values.stride(), next, units.count());
      next += sizeof(float);
    });
    return packed;
  }
  for (std::size_t lane = 0; lane < values.lanes(); ++lane) {
    for (const index_range run : units.runs()) {
      next = std::copy_n(values.at(lane, run.first), (run.end - run.first) * values.element_bytes(),
                         next);
    }
  }
  return packed;
}

GANGLION_FLATTEN void outlet::post_turn(output_view output, const selection& units,
                                        const turn_call& call, node& sender) {
  const std::uint64_t stamp = stamp_posted_in(call.tick);
  const counters& posted = *output.posted;
  for_each_recipient([&](destinations targets, const position_list& taken) {
    std::vector<std::uint32_t> ranks;
    const auto consider = [&](std::size_t rank, std::size_t position) {
      if (posted[position] == stamp) {
        ranks.push_back(static_cast<std::uint32_t>(rank));
        picked_.add(position);
      }
    };
    picked_.clear();
    if (posted.is_uniform() && posted[0] == stamp) {
      pick_all(taken, population_size_, picked_);
    } else if (taken) {
      for (std::size_t rank = 0; rank < taken->size(); ++rank) {
        consider(rank, (*taken)[rank]);
      }
    } else if (!posted.is_uniform()) {
      units.for_each([&](std::size_t position) { consider(position, position); });
    }
    content::posting packed = pack(*output.values, picked_);
    packed.stamp = stamp;
    if (sends_events_) {
      code_as_events(packed);
    }
    if (!picked_.empty() && picked_.count() < (taken ? taken->size() : population_size_)) {
      packed.positions = std::make_shared<const std::vector<std::uint32_t>>(std::move(ranks));
    }
    sender.post({sender.id(), std::move(targets), call.tick, call.is_traffic(), std::move(packed)});
  });
}

content::posting outlet::pack_all(output_view output, const position_list& taken) {
  const counters& posted = *output.posted;
  pick_all(taken, population_size_, picked_);
  content::posting packed = pack(*output.values, picked_);
  packed.stamp = posted[0];
  if (!posted.is_uniform()) {
    std::vector<std::uint64_t> stamps;
    picked_.for_each([&](std::size_t position) { stamps.push_back(posted[position]); });
    packed.stamps = std::make_shared<const std::vector<std::uint64_t>>(std::move(stamps));
  }
  return packed;
}

void outlet::post_all(output_view output, std::uint64_t tick, node& sender) {
  for_each_recipient([&](destinations targets, const position_list& taken) {
    sender.post_directly({sender.id(), std::move(targets), tick, false, pack_all(output, taken)});
  });
}

void outlet::post_latest(output_view output, const turn_call& call, std::uint64_t first_tick,
                         bool is_last, node& sender) {
  const bool is_news = !may_be_silent_ || (*output.posted != last_posted_ &&
                                           output.posted->max() > stamp_visible_in(first_tick));
  if (may_be_silent_) {
    last_posted_ = *output.posted;
  }
  if (!is_news && !is_last) {
    return;
  }
  for_each_recipient([&](destinations targets, const position_list& taken) {
    sender.post({sender.id(), std::move(targets), call.tick, call.is_traffic() && is_news,
                 content::latest{pack_all(output, taken), is_last}});
  });
}

}  // namespace ganglion
