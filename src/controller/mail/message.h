// The text of a mail about a job. Pure, but for the local time zone.
#pragma once

#include "model/site/site.h"

namespace allot::controller {

// Whether the mail is to carry the job's diagnosis and fit.
[[nodiscard]] bool wants_appraisal(const Letter& letter);

// Headers and body, for `sendmail -t`. Fails if the job names an address that cannot be used.
[[nodiscard]] Result<std::string> message_of(const Letter& letter, const Site& site,
                                             std::string_view appraisal);

}  // namespace allot::controller
