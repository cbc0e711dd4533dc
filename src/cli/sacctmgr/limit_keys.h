// Slurm's names for limits, such as MaxWall and GrpTRES: how each is shown, and how it is set.
#pragma once

#include "cli/accounting/table.h"
#include "model/job/rejection.h"
#include "model/site/policy.h"

namespace allot::cli::sacctmgr {

// A member of Limits.
struct LimitPlace {
  LimitName::Scope scope = LimitName::Scope::per_job;
  LimitName::Measure measure = LimitName::Measure::time;
  std::optional<Resource::Kind> kind;  // of Measure::resource: only this one, as in MaxCPUs
};

struct LimitKey {
  std::string_view name;
  std::size_t least_letters = 0;
  accounting::Column column;
  std::optional<LimitPlace> place;  // absent for a limit that allot does not have
};

// Null if the word abbreviates none.
[[nodiscard]] const LimitKey* find_limit(std::string_view word);

// "4", "01:00:00" or "cpu=4,mem=8G". Empty for no limit.
[[nodiscard]] std::string limit_text(const Limits& limits, const LimitKey& key);

struct LimitEdit {
  LimitPlace place;
  std::optional<Resource> resource;    // of Measure::resource; absent to lift the limits on all of them
  std::optional<std::uint64_t> value;  // absent to lift it

  void apply(Limits& limits) const;
};

// Whether the value of a setting takes it away: "-1", nothing, "none" or "unlimited".
[[nodiscard]] bool clears(std::string_view value);

// "cpu=4,mem=-1" gives an edit for each resource. The Error says what to write.
[[nodiscard]] Result<std::vector<LimitEdit>> parse_limit(const LimitPlace& place, std::string_view value);

}  // namespace allot::cli::sacctmgr
