// What the main() of both daemons does. `allot` starts them, and is the interface that users are promised;
// the options are between it and them.
#pragma once

#include <functional>

#include "daemon/settings.h"

namespace allot::daemon {

struct Program {
  // Is offered each option first, and says whether it has taken it. May be empty.
  std::function<bool(std::string_view name, std::string_view value)> take_option;
  // Is to call `on_ready` once commands can connect.
  std::function<Result<>(Settings settings, const std::function<void()>& on_ready)> run;
};

// Gives the exit status.
[[nodiscard]] int run_program(int argc, char** argv, const Program& program);

}  // namespace allot::daemon
