// What squeue and sinfo do alike around their tables: the options, the lines above the header, repetition.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "cli/common/options.h"

namespace allot::cli {

struct Frame {
  bool no_header = false;
  bool long_form = false;
  std::optional<Seconds> interval;      // --iterate
  std::optional<std::string> clusters;  // -M
  std::optional<std::string> letters;   // -o
  std::optional<std::string> words;     // -O
};

// `own`, and then the options that fill `frame` or that both commands take with nothing to do.
[[nodiscard]] std::vector<Option> with_frame_options(std::vector<Option> own, Frame& frame);

// False, after Slurm's complaint, if -l came with -o.
[[nodiscard]] bool check_frame(const Frame& frame);

// Prints the date and the cluster's name where Slurm does. False, after an error, if -M names another
// cluster.
[[nodiscard]] bool begin_listing(const Frame& frame, std::string_view cluster, Instant now);

// Calls `list` once, or with --iterate until it gives a status other than 0. Returns that status.
[[nodiscard]] int repeat_listing(const Frame& frame, const std::function<int()>& list);

}  // namespace allot::cli
