// Slurm's records as a site, with all that a site cannot say.
#pragma once

#include "slurm/import/live.h"
#include "slurm/import/omission.h"

namespace allot::slurm {

struct Converted {
  // Each name that it refers to is declared in it. Whether a site file could say the same is not checked.
  Site site;
  Traits traits;                    // but for `unmodelled` and `unread`
  std::vector<Omission> omissions;  // every setting that the site lacks
};

// A value that Slurm would not take either. It is never a secret.
struct BadSetting {
  Setting setting;
  std::string why;
};

[[nodiscard]] Result<Converted, BadSetting> convert(const Records& records);

}  // namespace allot::slurm
