// The settings of Slurm 22.05 to 26.05 that have no place in a site, and what is lost with each.
#pragma once

#include "slurm/import/omission.h"

namespace allot::slurm {

inline constexpr std::string_view kOverridden = "a later setting overrides it";

struct Verdict {
  Loss loss = Loss::none;
  std::string_view why;
  bool is_default = false;   // its value changes nothing
  bool shows_value = false;  // it is known not to be a secret
};

// Also on a key that it does not know.
[[nodiscard]] Verdict verdict_on(Subject::Kind kind, const Setting& setting);

}  // namespace allot::slurm
