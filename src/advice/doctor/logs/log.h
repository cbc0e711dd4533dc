// The beginning and the end of a job's log, read in bounded time and memory whatever its size.
#pragma once

#include <optional>
#include <string>

#include "base/result.h"
#include "model/job/request.h"

namespace allot::advice {

inline constexpr std::size_t kLogWindowBytes = 4 << 20;

struct Log {
  std::string path;
  std::uint64_t size = 0;
  Instant changed;
  std::string head;
  std::string tail;  // follows the head at once, unless bytes were skipped

  [[nodiscard]] std::uint64_t skipped() const {
    return size - std::min<std::uint64_t>(size, head.size() + tail.size());
  }
};

// Reads up to `window_bytes` at each end of a regular file. Root opens it with only the rights of `owner`,
// since that user chose the path.
[[nodiscard]] Result<Log> read_log(const std::string& path, std::size_t window_bytes,
                                   const std::optional<Identity>& owner);
// The same for a pipe, which is read to its end.
[[nodiscard]] Result<Log> read_log(int stream, std::string name);

}  // namespace allot::advice
