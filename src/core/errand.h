// One of the site's commands, which the core wants run for some nodes.
#pragma once

#include "model/site/cluster.h"
#include "model/site/upkeep.h"

namespace allot::core {

inline constexpr std::size_t kFencesAtOnce = 8;  // the core asks for no more, so none need wait its turn

struct Errand {
  ErrandKind kind = ErrandKind::fence;
  std::vector<std::string> nodes;
  SiteCommand command;  // with the nodes as its last argument
  Seconds time_limit{0};
};

// Each errand gets one, unless the controller stops first.
struct ErrandResult {
  ErrandKind kind = ErrandKind::fence;
  std::vector<std::string> nodes;
  bool succeeded = false;
};

}  // namespace allot::core
