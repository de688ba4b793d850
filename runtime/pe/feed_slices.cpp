#include "pe/feed_slices.hpp"

#include <set>

#include "pe/source_census.hpp"

namespace ganglion {

payload take_slice(const payload& whole, const channel_schema& feed, const latch_layout& slots) {
  if (slots.count == feed.width) {
    return whole;
  }
  selection sources;
  for (const std::uint32_t source : slots.sources) {
    sources.add(source);
  }
  const std::size_t size = feed.element.size;
  payload part(whole.size() / feed.width * slots.count);
  std::byte* next = part.data();
  for (std::size_t row = 0; row < whole.size(); row += feed.width * size) {
    for (const index_range run : sources.runs()) {
      next = std::copy_n(whole.data() + row + run.first * size, (run.end - run.first) * size, next);
    }
  }
  return part;
}

const feed_slicer::feed_readers& feed_slicer::readers_of(channel_id feed) {
  const auto [known, is_new] = readers_.try_emplace(feed);
  if (!is_new) {
    return known->second;
  }
  const channel_schema& channel = model_->schema().at(feed);
  std::set<layer_id> layers;
  for (const projection_id reader : channel.readers) {
    layers.insert(model_->net().at(reader).target);
  }
  std::set<node_id> pes;
  for (const layer_id layer : layers) {
    pes.insert(model_->holders(layer).begin(), model_->holders(layer).end());
  }
  std::vector<node_id> of_all;
  for (const node_id pe : pes) {
    latch_layout slots = holds(model_->whole_readers(feed), pe)
                             ? latch_layout{channel.width}
                             : source_census(*model_, feed, pe).survey();
    if (slots.count == channel.width) {
      of_all.push_back(pe);
    } else if (slots.count > 0) {
      known->second.of_a_part.emplace(pe, std::move(slots));
    }
  }
  known->second.of_all = ranges_of(of_all);
  return known->second;
}

bool feed_slicer::is_sent_to(channel_id feed, node_id pe) {
  const feed_readers& readers = readers_of(feed);
  return holds(readers.of_all, pe) || readers.of_a_part.contains(pe);
}

void feed_slicer::address(const content::fed& train, std::uint64_t tick, bool is_traffic,
                          packet_batch& sent) {
  const node_id host = model_->nodes().host_node();
  const feed_readers& readers = readers_of(train.channel);
  if (!readers.of_all.empty()) {
    sent.push_back({host, to_nodes(readers.of_all), tick, is_traffic, train});
  }
  for (const auto& [pe, slots] : readers.of_a_part) {
    content::fed part = train;
    part.values = take_slice(train.values, model_->schema().at(train.channel), slots);
    sent.push_back({host, to_node(pe), tick, is_traffic, std::move(part)});
  }
}

}  // namespace ganglion
