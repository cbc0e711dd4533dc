// How a replay's causes for skipping are spelt, for programs and for people.
#pragma once

#include <array>

#include "sim/trace.h"

namespace allot::cli {

struct SkipWords {
  std::string_view key;
  std::string_view phrase;
};

[[nodiscard]] inline SkipWords words_of(sim::Skip skip) {
  constexpr std::array<SkipWords, 10> kWords{{{"malformed", "malformed"},
                                              {"no_submit_time", "with no submit time"},
                                              {"no_run_time", "with no run time"},
                                              {"no_time_limit", "with no requested time"},
                                              {"no_processors", "with no processors"},
                                              {"unfinished", "not finished"},
                                              {"too_wide", "too wide"},
                                              {"too_long", "over the time limit"},
                                              {"refused", "refused by another rule"},
                                              {"never_started", "never started"}}};
  return kWords.at(static_cast<std::size_t>(skip));
}

}  // namespace allot::cli
