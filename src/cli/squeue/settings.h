// What squeue's command line and variables ask for.
#pragma once

#include <string>

#include "cli/json/option.h"
#include "cli/listing/frame.h"
#include "cli/squeue/selection.h"

namespace allot::cli::squeue {

struct Settings {
  Frame frame;  // has exactly one of `letters` and `words`
  Selection selection;
  LineStyle style;
  bool array_unique = false;
  std::string sort;
  std::optional<json::Request> json;
  bool only_state = false;  // a promise to want no other field, which only JSON takes at its word
};

[[nodiscard]] Result<Settings, Exit> read_settings(int argc, char** argv);

}  // namespace allot::cli::squeue
