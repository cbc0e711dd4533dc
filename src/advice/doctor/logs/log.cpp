#include "advice/doctor/logs/log.h"

#include <unistd.h>

#include <array>

#include "advice/doctor/logs/log_file.h"

namespace allot::advice {
namespace {

constexpr std::uint64_t kMostStreamBytes = std::uint64_t{1} << 30;

}  // namespace

Result<Log> read_log(const std::string& path, std::size_t window_bytes,
                     const std::optional<Identity>& owner) {
  const auto file = LogFile::open(path, owner);
  ALLOT_TRY(file);
  const std::uint64_t size = file->size();
  const std::uint64_t head_bytes = size <= 2 * window_bytes ? size : window_bytes;
  const std::uint64_t tail_bytes = std::min<std::uint64_t>(size - head_bytes, window_bytes);
  auto head = file->read(0, head_bytes);
  ALLOT_TRY(head);
  auto tail = file->read(size - tail_bytes, tail_bytes);
  ALLOT_TRY(tail);
  return Log{path, size, file->changed(), std::move(*head), std::move(*tail)};
}

Result<Log> read_log(int stream, std::string name) {
  Log log{.path = std::move(name), .changed = wall_clock()};
  std::array<char, 1 << 16> buffer{};
  while (const ssize_t got = ::read(stream, buffer.data(), buffer.size())) {
    if (got < 0) return fail_errno(log.path);
    log.size += static_cast<std::uint64_t>(got);
    if (log.size > kMostStreamBytes)
      return fail(log.path + " is over 1 GiB; name the file itself, of which only the ends are read");
    (log.head.size() < kLogWindowBytes ? log.head : log.tail)
        .append(buffer.data(), static_cast<std::size_t>(got));
    if (log.tail.size() > 2 * kLogWindowBytes) log.tail.erase(0, kLogWindowBytes);
  }
  return log;
}

}  // namespace allot::advice
