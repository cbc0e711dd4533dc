// Counts with their nouns.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace allot {

// "1 node", "1200 nodes".
[[nodiscard]] std::string with_noun(std::uint64_t count, std::string_view noun);
// Of a percentage of one CPU: "0.5 CPUs", "1 CPU".
[[nodiscard]] std::string cpus_text(std::uint32_t percent);

}  // namespace allot
