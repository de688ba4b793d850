#pragma once

#include <ganglion/observer.hpp>

#include "population/fields.hpp"

namespace ganglion {

/// Answers an outline's questions about the net from its schema.
template <class Outline>
class schema_outline : public Outline {
public:
  const network& net() const override { return checked().net(); }

  const unit_definition& definition(layer_id layer) const override {
    return checked().at(layer).definition();
  }

  element_type element_of_field(layer_id layer, std::string_view field) const override {
    return find_site(checked(), layer, field) ? element_of<float>()
                                              : find_field(checked(), layer, field).element;
  }

private:
  virtual const schema& checked() const = 0;
};

}  // namespace ganglion
