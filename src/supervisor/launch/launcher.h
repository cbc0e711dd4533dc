// The first process of a step. It becomes the user, enters the working folder, opens the files, starts all
// tasks but the last as its own siblings, and then becomes that one. Whatever may block, such as a hung file
// server or a slow profile, blocks only this process.
#pragma once

#include "supervisor/launch/plan.h"

namespace allot::supervisor {

// For a fresh child of the supervisor; `inside` says whether it got into its cgroup. It reports on
// `news_socket`: see news.h.
[[noreturn]] void launch(const Plan& plan, const Result<>& inside, int news_socket);

}  // namespace allot::supervisor
