// allot web.
#pragma once

#include "base/time.h"
#include "cli/allot/commands.h"

namespace allot::cli {

inline constexpr std::uint16_t kUsualWebPort = 7411;

struct WebOptions {
  std::string address = "127.0.0.1";
  std::optional<std::uint16_t> port;  // else the usual one if it is free, and any other if not
  std::string secret_file;
  std::optional<Seconds> refresh;
  bool is_public = false;
  bool only_metrics = false;
  bool wants_slurm = false;
};

// Returns only if it cannot begin. SIGINT and SIGTERM end the process, with the status 0.
[[nodiscard]] Result<int> serve_web(const WebOptions& options, Style style);

}  // namespace allot::cli
