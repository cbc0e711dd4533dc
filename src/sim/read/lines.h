// The lines of a file, plain or gzip.
#pragma once

#include <functional>

#include "base/result.h"

namespace allot::sim {

// Is given a line that is not blank, trimmed, and its number. An error ends the reading.
using LineTaker = std::function<Result<>(std::string_view text, std::uint64_t number)>;

// "-" is the standard input. Refuses a line over 1 MiB, and more than 100 million.
[[nodiscard]] Result<> for_each_line(const std::string& path, const LineTaker& take);

}  // namespace allot::sim
