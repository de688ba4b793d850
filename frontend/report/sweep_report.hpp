#pragma once

#include "output/sweep_table.hpp"
#include "report/page.hpp"

namespace ganglion::frontend {

json sweep_report(const report_origin& origin, const sweep_table& table,
                  const std::vector<std::string>& notes);

}  // namespace ganglion::frontend
