#include "core/nodes/offences.h"

namespace allot::core {

void offence_reported(State& /*state*/, NodeIndex /*node*/, const report::Offended& /*report*/) {}
void pardon(State& /*state*/, NodeIndex /*node*/, UserId /*user*/) {}
GuardBrief guard_brief(const State& /*state*/, NodeIndex /*node*/) { return {}; }

}  // namespace allot::core
