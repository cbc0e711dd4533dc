// Resources in sacct's JSON: what jobs and steps were given, and what steps used.
#pragma once

#include <map>

#include "cli/json/writer.h"
#include "cli/sacct/row.h"
#include "model/site/site.h"

namespace allot::cli::sacct {

// The numbers that `sacctmgr show tres` gives the site's resources.
class TresIds {
 public:
  explicit TresIds(const Site& site);

  // Of "cpu" or "gres/gpu", say. 0 for a resource that the site does not list.
  [[nodiscard]] std::uint32_t of(std::string_view name) const;

 private:
  std::map<std::string, std::uint32_t, std::less<>> ids_;
};

// Writes the elements of a list of resources. Only jobs are `billed`. Zeros are left out.
void write_tres(json::Writer& out, const Totals& totals, bool billed, const Quantities& named,
                const TresIds& ids);

// Writes "requested" and "consumed", Slurm's names here for TRESUsageIn and TRESUsageOut. They follow the
// rules of usage_fields.h, and are empty while the step runs. Requires: `row` is a step's.
void write_usage(json::Writer& out, const Row& row, const TresIds& ids);

}  // namespace allot::cli::sacct
