#include "base/text/signals.h"

#include <csignal>
#include <cstring>

#include "base/text/strings.h"

namespace allot {

std::optional<int> parse_signal(std::string_view text) {
  if (const auto number = parse_u32(text)) {
    if (*number == 0 || *number >= NSIG) return std::nullopt;
    return static_cast<int>(*number);
  }
  if (starts_with_ignoring_case(text, "SIG")) text.remove_prefix(3);
  if (equals_ignoring_case(text, "IO")) return SIGIO;  // libc calls it POLL
  for (int number = 1; number < NSIG; ++number) {
    const char* name = sigabbrev_np(number);
    if (name != nullptr && equals_ignoring_case(text, name)) return number;
  }
  return std::nullopt;
}

}  // namespace allot
