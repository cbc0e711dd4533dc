#include "cli/accounting/days.h"

#include <ctime>

namespace allot::cli::accounting {

Instant midnight_before(Instant now) {
  const std::time_t seconds = unix_seconds(now);
  std::tm calendar{};
  ::localtime_r(&seconds, &calendar);
  calendar.tm_hour = calendar.tm_min = calendar.tm_sec = 0;
  calendar.tm_isdst = -1;
  return Instant{Seconds{std::mktime(&calendar)}};
}

}  // namespace allot::cli::accounting
