// What the view knows of jobs beyond their records.
#pragma once

#include "controller/reading/view.h"

namespace allot::controller {

// For use while the view is held.
[[nodiscard]] overview::Informant informant_of(const Sight& sight, Instant now);
// For use while it is not. It refers to the view, and is for one thread.
[[nodiscard]] overview::Informant informant_of(View& view, Instant now);

}  // namespace allot::controller
