// What `allot backup` and `allot restore` print.
#pragma once

#include "backup/backup.h"

namespace allot::backup {

struct Setting {
  Path state_dir;
  Path folder;
  bool as_json = false;
  std::string state_option;  // as the user would give it to the next command, with a space before it
};

[[nodiscard]] std::string report(const Taken& taken, const Setting& setting);
[[nodiscard]] std::string report(const Checked& checked, const Setting& setting);
[[nodiscard]] std::string report(const Restored& restored, const Setting& setting);

}  // namespace allot::backup
