// What squeue's command line and variables ask for.
#pragma once

#include <string>

#include "cli/listing/frame.h"
#include "cli/squeue/selection.h"

namespace allot::cli::squeue {

struct Settings {
  Frame frame;  // has exactly one of `letters` and `words`
  Selection selection;
  LineStyle style;
  bool array_unique = false;
  std::string sort;
};

[[nodiscard]] Result<Settings, Exit> read_settings(int argc, char** argv);

}  // namespace allot::cli::squeue
