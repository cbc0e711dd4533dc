// What there is to say of a script before it is submitted, beyond what sbatch warns of. Pure.
#pragma once

#include "advice/quote.h"
#include "model/site/site.h"

namespace allot::advice {

// Commands that are known to go wrong in a job.
[[nodiscard]] std::vector<Remark> remarks_on_commands(std::string_view script, const JobRequest& request);
// That one does not hold where the site's nodes define `module`.
[[nodiscard]] bool is_about_module_in_sh(const Remark& remark);

// A sentence on each thing that the site fills in, changes or leaves unchecked.
[[nodiscard]] std::vector<std::string> adjustments(const JobRequest& asked, const Quote& quote,
                                                   const Site& site);
// Sentences on when it would start, and on what it would cost.
[[nodiscard]] std::string start_text(const JobRequest& asked, const Quote& quote, Instant now);
[[nodiscard]] std::string cost_text(const JobRequest& asked, const Quote& quote);
// In billing hours, of all its tasks at their time limit. Nothing if it has none.
[[nodiscard]] std::optional<double> most_cost(const JobRequest& asked, const Quote& quote);

}  // namespace allot::advice
