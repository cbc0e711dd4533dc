#include "core/nodes/marks.h"

#include <algorithm>

#include "model/limits.h"

namespace allot::core {
namespace {

using Kind = NodeMark::Kind;

// An administrator's own words are the reason, whatever else is wrong.
void sum_up(NodeStatus& status) {
  const NodeMark none{.availability = Availability::up};
  const NodeMark* gravest = &none;
  for (const NodeMark& each : status.marks) {
    if (each.availability > gravest->availability) gravest = &each;
  }
  const NodeMark* own = status.mark(Kind::administrator);
  const NodeMark& shown = own != nullptr ? *own : *gravest;
  status.availability = gravest->availability;
  status.reason = shown.reason;
  status.reason_user = shown.user;
  status.reason_time = shown.time;
  if (status.mark(Kind::rest) == nullptr) status.resume_at.reset();
}

}  // namespace

void set_mark(NodeStatus& status, NodeMark mark) {
  mark.reason.resize(std::min(mark.reason.size(), limits::kNameBytes));
  std::erase_if(status.marks, [&](const NodeMark& each) { return each.kind == mark.kind; });
  const auto place = std::partition_point(status.marks.begin(), status.marks.end(),
                                          [&](const NodeMark& each) { return each.kind < mark.kind; });
  status.marks.insert(place, std::move(mark));
  sum_up(status);
}

bool lift_mark(NodeStatus& status, Kind kind) {
  return lift_marks(status, [&](const NodeMark& each) { return each.kind == kind; });
}

bool lift_marks(NodeStatus& status, const std::function<bool(const NodeMark&)>& which) {
  if (std::erase_if(status.marks, which) == 0) return false;
  sum_up(status);
  return true;
}

void supply_mark(NodeStatus& status) {
  if (!status.marks.empty() || status.availability == Availability::up) return;
  set_mark(status, {status.resume_at ? Kind::rest : Kind::administrator, status.availability, status.reason,
                    status.reason_user, status.reason_time});
}

}  // namespace allot::core
