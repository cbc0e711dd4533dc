#include "base/text/counts.h"

#include <fmt/core.h>

namespace allot {

std::string with_noun(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string cpus_text(std::uint32_t percent) {
  return fmt::format("{:g} CPU{}", percent / 100.0, percent == 100 ? "" : "s");
}

}  // namespace allot
