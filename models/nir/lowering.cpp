#include "nir/lowering.hpp"

#include <fmt/format.h>

#include <ganglion/detail/memory.hpp>
#include <ganglion/detail/wording.hpp>

#include "matrices.hpp"
#include "nir/units.hpp"

namespace ganglion::nir {

namespace {

/// One number if all are the same.
value_source as_values(const std::vector<double>& numbers) {
  if (std::ranges::adjacent_find(numbers, std::not_equal_to()) == numbers.end()) {
    return static_cast<float>(numbers.front());
  }
  return list_of({numbers.begin(), numbers.end()});
}

/// Joins each node straight to the sources of those that only pass their values on.
void bypass(std::vector<node>& graph, std::span<const std::size_t> order) {
  std::vector<bool> is_done(graph.size());
  const std::function<void(std::size_t)> resolve = [&](std::size_t index) {
    if (is_done[index]) {
      return;
    }
    is_done[index] = true;
    std::vector<std::size_t> direct;
    for (const std::size_t source : graph[index].sources) {
      if (graph[source].only_passes_on()) {
        resolve(source);
        direct.insert(direct.end(), graph[source].sources.begin(), graph[source].sources.end());
      } else {
        direct.push_back(source);
      }
      if (direct.size() > layers_max) {
        graph[index].refuse("too many edges lead to it");
      }
    }
    graph[index].sources = std::move(direct);
  };
  std::ranges::for_each(order, resolve);
}

class lowerer {
public:
  lowerer(std::vector<node> graph, const lowering_options& options)
      : graph_(std::move(graph)),
        options_(&options),
        rank_(graph_.size()),
        readers_(graph_.size()),
        layers_(graph_.size()) {
    bypass(graph_, find_order(graph_));  // That has refused cycles of such nodes alone.
    order_ = find_order(graph_);
    for (std::size_t rank = 0; rank < order_.size(); ++rank) {
      rank_[order_[rank]] = rank;
      for (const std::size_t source : graph_[order_[rank]].sources) {
        if (!graph_[order_[rank]].only_passes_on()) {
          readers_[source].push_back(order_[rank]);
        }
      }
    }
  }

  lowered_graph finish() {
    for (const std::size_t index : order_) {
      if (needs_layer(index)) {
        layers_[index] =
            graph_[index].kind == kind::input ? add_input(graph_[index]) : add_layer(graph_[index]);
      }
    }
    for (const std::size_t index : order_) {
      if (layers_[index]) {
        add_turn(index);
      }
    }
    for (std::size_t index = 0; index < graph_.size(); ++index) {
      if (graph_[index].kind == kind::input || graph_[index].kind == kind::output) {
        (graph_[index].kind == kind::input ? made_.inputs : made_.outputs)
            .push_back(holder_of(index));
      }
    }
    for (const std::size_t index : options_->recorded) {
      made_.recorded.push_back(holder_of(index));
    }
    return std::move(made_);
  }

private:
  /// Whether its weights become the projections of its one reader.
  bool is_folded(std::size_t index) const {
    if (!graph_[index].has_weights() || readers_[index].size() != 1 ||
        graph_[readers_[index].front()].has_weights()) {
      return false;
    }
    // The reader must see the same step of each source as the node itself would.
    return std::ranges::all_of(graph_[index].sources, [&](std::size_t source) {
      return rank_[source] < rank_[index] || rank_[source] >= rank_[readers_[index].front()];
    });
  }

  /// Whether its values are those of a layer that is there anyway.
  bool repeats_a_layer(std::size_t index) const {
    const node& own = graph_[index];
    return (own.only_passes_on() || (own.kind == kind::output && readers_[index].empty())) &&
           own.sources.size() == 1 && !is_folded(own.sources.front());
  }

  /// One that is recorded is worked out apart, so that recording changes nothing.
  bool needs_layer(std::size_t index) const {
    const bool is_recorded = std::ranges::count(options_->recorded, index) > 0;
    return !repeats_a_layer(index) &&
           (is_recorded || !(graph_[index].only_passes_on() || is_folded(index)));
  }

  layer_id holder_of(std::size_t index) const {
    return layers_[repeats_a_layer(index) ? graph_[index].sources.front() : index].value();
  }

  layer_id add_input(const node& own) {
    return made_.net.add({own.name, "nir-input", size_of(own.out)});
  }

  value_source rate_of(const node& own, const char* field) {
    std::vector<double> rates = own.numbers(field).numbers;
    const double least = std::ranges::min(rates);
    if (least <= 0) {
      own.refuse(fmt::format("its {} must be above 0", field));
    }
    if (options_->dt > least * 1.001) {
      made_.notes.push_back(
          fmt::format("node {}: its {} of {:g} ms is shorter than run.dt, so each step overshoots; "
                      "the file's times are in seconds",
                      excerpt(own.name), field, least * 1000));
    }
    std::ranges::for_each(rates, [&](double& each) { each = options_->dt / each; });
    return as_values(rates);
  }

  void describe_neuron(const node& own, layer& made) {
    const bool has_current = own.kind >= kind::cuba_li;
    const bool leaks = own.kind >= kind::li;
    made.unit_type = fmt::format("nir-{}li{}", has_current ? "cuba-" : "", own.fires() ? "f" : "");
    made.parameters = setting::table({{"leaks", leaks}, {"subtracts", options_->subtracts}});
    const auto take = [&](const char* field, std::optional<float> fallback = {}) {
      made.initial[field] =
          fallback && !own.has(field) ? *fallback : as_values(own.numbers(field).numbers);
    };
    if (leaks) {
      take("r");
      take("v_leak");
      made.initial["v_rate"] = rate_of(own, has_current ? "tau_mem" : "tau");
    } else {
      // As one factor, which is often exactly 1.
      std::vector<double> gains = own.numbers("r").numbers;
      std::ranges::for_each(gains, [&](double& each) { each *= options_->dt; });
      made.initial["r"] = as_values(gains);
      made.initial["v_rate"] = 1.0F;
    }
    if (has_current) {
      made.initial["i_rate"] = rate_of(own, "tau_syn");
      take("w_in", 1);
    }
    if (own.fires()) {
      take("v_threshold");
      take("v_reset", 0);
    }
  }

  void describe_delay(const node& own, layer& made) const {
    std::vector<double> steps = own.numbers("delay").numbers;
    const bool is_negative = std::ranges::min(steps) < 0;
    std::ranges::for_each(steps, [&](double& each) { each = in_steps(each, options_->dt); });
    if (is_negative || std::ranges::max(steps) > delay_max) {
      own.refuse(fmt::format("a delay must be from 0 to {} steps; the file's times are in seconds",
                             with_commas(delay_max)));
    }
    made.unit_type = "nir-delay";
    made.parameters = setting::table({{"longest", std::lround(std::ranges::max(steps))}});
    made.initial["steps"] = as_values(steps);
  }

  layer_id add_layer(const node& own) {
    layer made{own.name, "nir-sum", size_of(own.out)};
    if (own.is_neuron()) {
      describe_neuron(own, made);
    } else if (own.kind == kind::delay) {
      describe_delay(own, made);
    } else if (own.kind == kind::threshold) {
      made.unit_type = "nir-threshold";
      made.initial["threshold"] = as_values(own.numbers("threshold").numbers);
    }
    return made_.net.add(std::move(made));
  }

  /// With no source and no target yet.
  static projection weigh(const node& own) {
    projection made{.pattern = pattern::one_to_one{}};
    if (own.kind == kind::scale) {
      made.weights = as_values(own.numbers("scale").numbers);
    } else if (own.kind == kind::sum_pool || own.kind == kind::average_pool) {
      const pattern::convolution& windows = own.windows.value();
      made.pattern = windows;
      made.weights = own.kind == kind::sum_pool
                         ? 1.0F
                         : static_cast<float>(1.0 / windows.down.taps / windows.across.taps);
    } else {
      const std::vector<double>& given = own.numbers("weight").numbers;
      matrix by_target{size_of(own.out), own.inputs, {given.begin(), given.end()}};
      made.pattern = own.windows ? pattern::any(*own.windows) : pattern::complete{};
      made.weights =
          list_of(own.windows ? std::move(by_target.values) : transposed(by_target).values);
      made.shared_as = own.windows ? own.name : "";
    }
    return made;
  }

  static void add_bias(const node& own, std::vector<double>& biases) {
    const bool is_convolution = own.kind == kind::conv1d || own.kind == kind::conv2d;
    if (own.kind != kind::affine && !(is_convolution && own.has("bias"))) {
      return;
    }
    const std::vector<double>& given = own.numbers("bias").numbers;
    const std::size_t units = size_of(own.out);
    const std::size_t wanted = is_convolution ? own.out.front() : units;
    if (given.size() != wanted && given.size() != 1) {
      own.refuse(
          fmt::format("its bias has {}, but must have {}", counted(given.size(), "value"), wanted));
    }
    require_memory(16.0 * static_cast<double>(units), "node " + excerpt(own.name),
                   "make it smaller");
    biases.resize(units);
    for (std::size_t unit = 0; unit < units; ++unit) {
      biases[unit] += given[unit / (units / given.size())];
    }
  }

  /// Joins a layer to what it reads, and gives it a phase after those that it must see anew.
  void add_turn(std::size_t index) {
    const node& own = graph_[index];
    const layer_id target = layers_[index].value();
    std::vector<double> biases;
    bool needs_phase = made_.phases.empty();
    const auto join = [&](std::size_t source, projection made) {
      const layer_id from = layers_[source].value();
      made.source = made_.net.output(from, "y");
      made.target = target;
      made.input = "in";
      made_.net.connect(std::move(made));
      made_.reads_late.push_back(rank_[source] >= rank_[index]);
      needs_phase =
          needs_phase || (rank_[source] < rank_[index] &&
                          std::ranges::count(made_.phases.back(), from, &turn::layer) > 0);
    };
    const auto join_through = [&](const node& weights) {
      const projection made = weigh(weights);
      std::ranges::for_each(weights.sources, [&](std::size_t source) { join(source, made); });
      add_bias(weights, biases);
    };
    if (own.has_weights()) {
      join_through(own);
    }
    for (const std::size_t source : own.has_weights() ? std::vector<std::size_t>() : own.sources) {
      is_folded(source) ? join_through(graph_[source])
                        : join(source, {.pattern = pattern::one_to_one{}});
    }
    if (!biases.empty()) {
      made_.net.at(target).initial["bias"] = as_values(biases);
    }
    (needs_phase ? made_.phases.emplace_back() : made_.phases.back()).push_back({target});
  }

  std::vector<node> graph_;
  const lowering_options* options_;
  std::vector<std::size_t> order_;
  std::vector<std::size_t> rank_;  ///< In that order.
  std::vector<std::vector<std::size_t>> readers_;
  std::vector<std::optional<layer_id>> layers_;
  lowered_graph made_;
};

}  // namespace

lowered_graph lower(std::vector<node> graph, const lowering_options& options) {
  return lowerer(std::move(graph), options).finish();
}

}  // namespace ganglion::nir
