#include <fmt/format.h>

#include <ganglion/detail/memory.hpp>
#include <ganglion/detail/wording.hpp>

#include "colouring/colour_unit.hpp"
#include "colouring/graph.hpp"
#include "decay.hpp"
#include "matrices.hpp"
#include "model_types.hpp"
#include "run_table.hpp"

namespace ganglion {

namespace {

constexpr std::size_t drawn_vertices_max = 600;

/// A unit for each colour of each vertex. Only the units search: the graph gives the wiring, and is
/// used again to count the conflicts.
class colouring_model final : public model {
public:
  explicit colouring_model(model_setup& setup)
      : keys_(&setup.table("model")),
        file_(keys_->required("graph", "what to colour",
                              "a DIMACS file, an edge list, or rows of edges")),
        colours_(keys_->count("colours", "how many there are", {.min = 1, .max = 4096})),
        rule_(keys_->choice<rule>("rule", "by which a unit turns on", {"annealing", "schmidt"})),
        temperature_(
            keys_->optional("temperature", "of the annealing", "[first, last]", "[0.2, 0.05]"), 0.2,
            0.05, {.min = 1e-6, .max = 1e6}),
        cooling_steps_(keys_->count("cooling_steps", "from the first temperature to the last",
                                    {.fallback = 100, .min = 1})),
        // By Schmidt's rule, units that fire together all turn on and then all off.
        run_(setup, {.timings = {all_modes(rule_ == rule::schmidt ? mode::random_serial
                                                                  : mode::synchronous),
                                 true},
                     .steps = 10000,
                     .end = until::fixpoint}) {
    edge_keys_.read(*keys_);
    temperature_.tell(*keys_, "temperature");
    if (rule_ == rule::schmidt) {
      for (const char* key : {"temperature", "cooling_steps"}) {
        if (keys_->has(key)) {
          keys_->refuse(key, "Schmidt's rule has no temperature; remove this");
        }
        keys_->assume(key);
      }
    }
    if (temperature_.last() > temperature_.first()) {
      keys_->refuse("temperature", "the last is above the first; swap them");
    }
  }

  network describe() override {
    graph_ = read_graph(*file_, edge_keys_);
    const auto real = [](std::size_t count) { return static_cast<double>(count); };
    keys_->source().blame([&] {
      require_memory(32 * real(colours_) *
                         (real(graph_.vertices) * real(colours_) + 2 * real(graph_.edges.size())),
                     fmt::format("a net for {} of {} vertices", counted(colours_, "colour"),
                                 with_commas(graph_.vertices)),
                     "use fewer colours or a smaller graph");
    });
    network net;
    cells_ = net.add(describe_units());
    net.connect({net.output(cells_, "claim"), cells_, "rivals", within_vertices()});
    net.connect({net.output(cells_, "claim"), cells_, "clashes", between_neighbours()});
    return net;
  }

  std::vector<std::string> notes() const override { return graph_.notes; }

  void run(host& net) override { run_.run(net, {{{{cells_}}}}, "annealing"); }

  findings evaluate(host& net) override {
    const std::vector<float> chosen = read_colours(net);
    const auto conflicts = std::ranges::count_if(graph_.edges, [&](pattern::edge each) {
      return chosen[each.source] == chosen[each.target];
    });
    findings found{{{"conflicts", std::int64_t{conflicts}},
                    {"vertices", static_cast<std::int64_t>(graph_.vertices)},
                    {"edges", static_cast<std::int64_t>(graph_.edges.size())}}};
    if (conflicts > 0) {
      found.shortfalls.push_back(
          fmt::format("this is no proper colouring: {} of the {} join vertices of one colour",
                      with_commas(conflicts), counted(graph_.edges.size(), "edge")));
    }
    run_.add_results(found, net);
    found.arrays.push_back({"colours", {chosen.size()}, chosen, true});
    auto& table = found.tables.emplace_back(named_table{"colours", {"vertex", "colour"}});
    for (std::size_t vertex = 0; vertex < chosen.size(); ++vertex) {
      auto& row = table.rows.emplace_back(2, static_cast<std::int64_t>(chosen[vertex]));
      if (graph_.names.empty()) {
        row[0] = static_cast<std::int64_t>(vertex + graph_.first_number);
      } else {
        row[0] = graph_.names[vertex];
      }
    }
    if (graph_.vertices <= drawn_vertices_max && graph_.edges.size() <= 20 * drawn_vertices_max) {
      found.figures.push_back(draw(chosen));
    }
    return found;
  }

  std::optional<plan> relaxation_step() const override { return run_.in_its_mode({{{{cells_}}}}); }
  void remember(memo& notes) override { run_.remember(notes); }
  std::optional<std::uint64_t> hash_files() const override {
    return hash_bytes(std::as_bytes(std::span(graph_.edges)), graph_.vertices);
  }

private:
  enum class rule { annealing, schmidt };

  layer describe_units() const {
    layer units{.name = "colours",
                .unit_type = "schmidt-colour",
                .size = graph_.vertices * colours_,
                .cols = colours_};
    if (rule_ == rule::annealing) {
      units.unit_type = "colour";
      units.parameters =
          setting::table({{"cooling", temperature_.at(1 / static_cast<double>(cooling_steps_)) /
                                          temperature_.first()},
                          {"heat_min", temperature_.last()},
                          {"eagerness", std::min(0.5, 1.5 / static_cast<double>(colours_))}});
      units.initial = {{"heat", static_cast<float>(temperature_.first())}};
    }
    return units;
  }

  std::uint32_t unit_of(std::size_t vertex, std::size_t colour) const {
    return static_cast<std::uint32_t>(vertex * colours_ + colour);
  }

  pattern::edges within_vertices() const {
    std::vector<pattern::edge> edges;
    for (std::size_t vertex = 0; vertex < graph_.vertices; ++vertex) {
      for (std::size_t pair = 0; pair < colours_ * colours_; ++pair) {
        if (pair / colours_ != pair % colours_) {
          edges.push_back({unit_of(vertex, pair % colours_), unit_of(vertex, pair / colours_)});
        }
      }
    }
    return pattern::edges::of(std::move(edges));
  }

  pattern::edges between_neighbours() const {
    std::vector<pattern::edge> edges;
    for (const pattern::edge each : graph_.edges) {
      for (std::size_t colour = 0; colour < colours_; ++colour) {
        edges.push_back({unit_of(each.source, colour), unit_of(each.target, colour)});
        edges.push_back({unit_of(each.target, colour), unit_of(each.source, colour)});
      }
    }
    return pattern::edges::of(std::move(edges));
  }

  /// Each vertex's unit with the strongest claim, or if none is on, the least inhibited.
  std::vector<float> read_colours(host& net) const {
    const matrix claims = gather_matrix(net, cells_, "claim");
    const matrix clashes = gather_matrix(net, cells_, "clashes");
    std::vector<float> chosen;
    for (std::size_t vertex = 0; vertex < graph_.vertices; ++vertex) {
      const auto rank = [&](std::size_t colour) {
        return std::pair(-claims.values[unit_of(vertex, colour)],
                         clashes.values[unit_of(vertex, colour)]);
      };
      std::size_t best = 0;
      for (std::size_t colour = 1; colour < colours_; ++colour) {
        best = rank(colour) < rank(best) ? colour : best;
      }
      chosen.push_back(static_cast<float>(best));
    }
    return chosen;
  }

  titled_figure draw(const std::vector<float>& chosen) const {
    figure::graph shown{.colours = {chosen.begin(), chosen.end()}, .names = graph_.names};
    for (std::size_t vertex = shown.names.size(); vertex < graph_.vertices; ++vertex) {
      shown.names.push_back(std::to_string(vertex + graph_.first_number));
    }
    for (const pattern::edge each : graph_.edges) {
      shown.edges.emplace_back(each.source, each.target);
    }
    return {"Colouring", "An edge whose ends have one colour is drawn thick.", shown};
  }

  parameters* keys_;
  const setting* file_;
  edge_keys edge_keys_{.reads_weights = false};
  std::size_t colours_;
  rule rule_;
  decay temperature_;
  std::size_t cooling_steps_;
  relaxing_run run_;
  graph graph_;
  layer_id cells_{};
};

}  // namespace

void add_colouring_model(registry& types) {
  types.units.add_part<colour_unit>("colour", "A unit of the colouring model");
  types.units.add_part<schmidt_colour_unit>("schmidt-colour", "One that follows Schmidt's rule");
  types.models.add<colouring_model>("colouring",
                                    "Colours a graph by units that inhibit each other");
}

}  // namespace ganglion
