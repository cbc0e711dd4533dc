// `allot guide`.
#pragma once

#include "cli/allot/commands.h"

namespace allot::cli {

struct GuideOrder {
  enum class Format : std::uint8_t { text, markdown, html };

  std::string site_file;  // if empty, the cluster is asked
  bool wants_slurm = false;
  std::optional<Format> format;  // if absent, by the ending of `out`
  bool only_reference = false;
  bool only_script = false;
  std::string out;  // if empty, stdout
  bool overwrite = false;
};

[[nodiscard]] Result<GuideOrder::Format> read_guide_format(std::string_view word);
// Returns the exit status.
[[nodiscard]] Result<int> write_guide(const GuideOrder& order, Style style);

}  // namespace allot::cli
