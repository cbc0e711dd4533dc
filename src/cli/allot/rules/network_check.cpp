#include "advice/hosts/network.h"
#include "cli/allot/rules/checks.h"
#include "model/hosts/rules.h"

namespace allot::cli::answers {

void check_network(Checked& checked, const ReadScript& script, const JobRequest& admitted, const Site& site) {
  const auto& policy = host_rules_of(site).network;
  if (!policy) return;
  const Instant now = wall_clock();
  const Instant start = checked.forecast ? std::max(now, checked.forecast->start) : now;
  std::ranges::move(advice::remarks_on_network(script.payload.script, *policy, now,
                                               start + admitted.time_limit.value_or(Minutes{0})),
                    std::back_inserter(checked.warnings));
}

}  // namespace allot::cli::answers
