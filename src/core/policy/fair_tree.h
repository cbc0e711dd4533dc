// Fair share: what each user has used, and Slurm's Fair Tree ranking of them, as its manual describes it.
#pragma once

#include "core/policy/rules.h"
#include "model/standing.h"

namespace allot::core {

using Payer = std::pair<UserId, std::string>;  // and the account that their jobs name
using Consumptions = std::map<Payer, Consumption>;

// What a steady rate adds up to over `span`, while it decays.
[[nodiscard]] double accrued(double rate, Millis span, Seconds half_life);
[[nodiscard]] double usage_at(const Consumption& consumption, Seconds half_life, Instant time);

// The rows of wire::Shares.
[[nodiscard]] std::vector<ShareRow> share_rows(const Rules& rules, const People& people,
                                               const Consumptions& consumptions, Instant now);

}  // namespace allot::core
