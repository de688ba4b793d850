#pragma once

#include <ganglion/host.hpp>

namespace ganglion {

/// What the nil model adds to `model`, for those who steer it by hand. docs/nil.md has the
/// language.
///
/// Nodes are numbered from 1. A net must be the one that the model was initialised or resumed on. A
/// node that it lacks is a `run_error`.
class nil_program {
public:
  virtual ~nil_program() = default;

  /// A link statement for each node, after its number. Without a net, as the program starts.
  virtual std::vector<std::string> list_nodes(host* net = nullptr) = 0;
  /// Runs statements of the manipulation part, among the program's variables, and returns their
  /// warnings. Throws `input_error` if they do not compile.
  virtual std::vector<std::string> execute(host& net, const std::string& name,
                                           std::string_view statements) = 0;
  /// The numbers of the nodes that run a function. Throws `input_error` if there is none such.
  virtual std::vector<std::size_t> nodes_of(std::string_view function) = 0;
  /// What a node last sent from the first element of its first output vector.
  virtual float first_output(host& net, std::size_t node) = 0;
  /// Whether a link leads from the first node to the second.
  virtual bool is_connected(host& net, std::size_t writer, std::size_t reader) = 0;
  /// A clamped node does not fire.
  virtual void set_clamp(host& net, std::size_t node, bool is_clamped) = 0;
  /// Empties every link and every node's variables. Weights and edits stay.
  virtual void reset(host& net) = 0;
  /// Sends the value of each link that has one again, with normal noise of this deviation.
  virtual void shake(host& net, float temperature) = 0;
  /// Gives the net all inputs and changes so far. Call it before stepping the net directly.
  virtual void prepare(host& net) = 0;
  // As the statements of these names, with any path.
  virtual std::optional<std::string> save(host& net, const std::filesystem::path& file) = 0;
  virtual void load(host& net, const std::filesystem::path& file) = 0;
};

enum class nil_translation { cpp, ucl };

/// The code of every function in a program, or in a file of functions. Throws `input_error`.
std::string translate_nil(std::string name, std::string_view text, nil_translation to);

}  // namespace ganglion
