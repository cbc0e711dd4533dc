// Why a node is out of service. These keep its availability and reason in step with its marks.
#pragma once

#include <functional>

#include "model/site/cluster.h"

namespace allot::core {

// Replaces the mark of that kind. Too long a reason is cut.
void set_mark(NodeStatus& status, NodeMark mark);

// These say whether there was any to lift.
bool lift_mark(NodeStatus& status, NodeMark::Kind kind);
bool lift_marks(NodeStatus& status, const std::function<bool(const NodeMark&)>& which);

// For a record that was stored before nodes had marks: gives it the one that its availability stands for.
void supply_mark(NodeStatus& status);

}  // namespace allot::core
