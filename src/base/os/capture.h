// Runs other programs to their end, and keeps what they print. No shell is involved.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/time.h"

namespace allot {

struct Invocation {
  std::vector<std::string> words;  // the first is the program's path
  std::vector<std::string> environment;
  std::string input;
};

struct Captured {
  int status = 0;
  std::string out;
  std::string err;
};

struct CaptureLimits {
  Seconds time{0};        // for all of them together
  std::size_t bytes = 0;  // likewise; the one that has printed most is then given up
};

// All at once, with a result for each. One fails if it cannot be started or dies of a signal. One that
// passes a limit is killed, and fails with ETIMEDOUT or EFBIG.
[[nodiscard]] std::vector<Result<Captured>> capture(std::span<const Invocation> invocations,
                                                    CaptureLimits limits);

// This process's, as "NAME=value".
[[nodiscard]] std::vector<std::string> own_environment();

}  // namespace allot
