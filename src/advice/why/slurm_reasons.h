// What Slurm means by the reasons that allot cannot work out for itself.
#pragma once

#include "advice/why/why.h"

namespace allot::advice {

struct Gloss {
  std::string meaning;  // follows "Job 12 "
  std::string outlook;
  NextStep step;
};

[[nodiscard]] Gloss gloss_of(std::string_view reason, const Job& job);

}  // namespace allot::advice
