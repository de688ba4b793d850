#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>
#include <ganglion/nil.hpp>

#include "nil/compiler/program.hpp"
#include "nil/native/cpp_writer.hpp"
#include "nil/ucl/loaded_function.hpp"

namespace ganglion {

std::string translate_nil(std::string name, std::string_view text, nil_translation to) {
  using nil::form::carrier;
  const auto origin = nil::make_source(std::move(name), text);
  const bool is_program = nil::token_reader(origin).peek().is("begin");
  std::vector<nil::form::function> functions;
  std::string spiking;
  for (const nil::function& each :
       is_program ? nil::compile_program(origin, 0).functions : nil::compile_functions(origin)) {
    const carrier in_layer = each.uses(nil::op::emit) ? carrier::neuron : carrier::layer;
    const bool is_node = is_program || to == nil_translation::ucl;
    if (!is_program && is_node && in_layer == carrier::neuron) {
      spiking += fmt::format("; {} is left out, since the UCL PE cannot emit spikes.\n", each.name);
      continue;
    }
    if (is_node) {
      nil::require_no_spikes(each);
    }
    functions.push_back(nil::form::lower(each, is_node ? carrier::node : in_layer));
  }
  if (functions.empty()) {
    origin->refuse(0, spiking.empty()
                          ? "this file has no function to translate"
                          : "each function here uses emit, and the UCL PE cannot spike");
  }
  if (to == nil_translation::cpp) {
    return nil::write_cpp(functions);
  }
  std::string listings = spiking;
  for (const nil::form::function& each : functions) {
    const nil::ucl::loaded_function code(each);
    listings += fmt::format("{}{}; With its literals, {}.\n", listings.empty() ? "" : "\n",
                            code.listing(), counted(code.words(), "word"));
  }
  return listings;
}

}  // namespace ganglion
