#include "net/refusals.h"

#include <spdlog/spdlog.h>

#include <mutex>

#include "base/text/strings.h"

namespace allot::net {
namespace {

constexpr std::chrono::seconds kPeriod{10};
constexpr std::size_t kLinesPerPeriod = 50;
constexpr std::size_t kLineBytes = 1000;

}  // namespace

void log_refusal(std::string_view line) {
  static std::mutex mutex;
  static std::chrono::steady_clock::time_point period_ends;
  static std::size_t lines = 0;
  const std::lock_guard lock{mutex};
  if (const auto now = std::chrono::steady_clock::now(); now >= period_ends) {
    if (lines > kLinesPerPeriod) spdlog::warn("{} more refusals were not logged", lines - kLinesPerPeriod);
    period_ends = now + kPeriod;
    lines = 0;
  }
  if (++lines <= kLinesPerPeriod) spdlog::warn("{}", printable(line.substr(0, kLineBytes)));
}

}  // namespace allot::net
