#pragma once

// Each function gives a figure and its key, as HTML.

#include <ganglion/findings.hpp>
#include <ganglion/host.hpp>

namespace ganglion::frontend {

/// A bar for each row, with its parts end to end. Each part has the colour of its position.
struct bars {
  struct row {
    std::string name;
    std::vector<double> parts;
    std::string amount;
  };

  std::vector<std::string> part_names;
  std::vector<row> rows;
  double full = 0;  ///< What fills the width, unless some bar is longer.
};

std::string draw(const bars& shown);
std::string draw(const figure::pictures& shown);
std::string draw(const figure::heat_map& shown);
std::string draw(const figure::label_map& shown);
std::string draw(const figure::chart& shown);
std::string draw(const figure::confusion& shown);
std::string draw(const figure::graph& shown);
std::string draw(const topology& nodes, const traffic& sent);
std::string draw(const topology& grid, const slot_routes& slots, const network& net);

}  // namespace ganglion::frontend
