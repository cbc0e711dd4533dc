// The options of simulate.
#include "cli/allot/line/subcommands.h"

#include <memory>

#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/allot/line/amounts.h"
#include "cli/allot/simulate/command.h"

namespace allot::cli {
namespace {

OptionAction adds_policies(std::vector<SchedulingPolicy>& policies) {
  return [&policies](std::string_view list) -> Result<> {
    for (const std::string_view name : split(list, ',')) {
      const auto policy = as_result(site::scheduling_policy(name));
      ALLOT_TRY(policy);
      policies.push_back(*policy);
    }
    return {};
  };
}

OptionAction adds_count(std::vector<std::uint32_t>& counts) {
  return [&counts](std::string_view text) {
    return read_count(text).map([&](std::uint32_t count) { counts.push_back(count); });
  };
}

Result<Instant> read_past(std::string_view text) { return parse_instant(text, wall_clock(), Lean::past); }

Result<> check_simulation(const Simulation& wanted) {
  if (wanted.trace.empty())
    return fail("name a log, as in `allot simulate jobs.swf` or `allot simulate history`");
  if (wanted.wants_slurm && wanted.trace != kOwnHistory)
    return fail("--slurm goes with `allot simulate history`");
  return {};
}

}  // namespace

Subcommand simulate_subcommand(Common& common) {
  constexpr auto kAny = Parameter::Times::any;
  const auto wanted = std::make_shared<Simulation>();
  std::vector<Parameter> parameters{
      {"TRACE", operand(Offer::files, kOwnHistory),
       "An SWF file, the output of `sacct -P`, or `history` for this cluster's", stores(wanted->trace)},
      {"--policy", takes("NAMES", "backfill fcfs easy conservative predictive"),
       "backfill, fcfs, easy, conservative or predictive; else the site's", adds_policies(wanted->policies),
       kAny},
      {"--processors", takes("N"), "One pool of so many; else the SWF header's",
       adds_count(wanted->processors), kAny},
      {"--site", takes("FILE", Offer::files), "That site's nodes and rules", appends(wanted->site_files),
       kAny},
      {"--since", takes("TIME"), "Only the jobs from then on, as in 2026-01-31 or now-30days",
       reads(wanted->since, read_past)},
      {"--plot", takes("FILE", Offer::files), "Draw waits and use over time, as SVG",
       stores_text(wanted->plot_file)},
      slurm_flag(wanted->wants_slurm),
      json_flag(common),
  };
  return {.name = "simulate",
          .summary = "Replay a log of jobs, to compare policies or machines",
          .parameters = std::move(parameters),
          .footer = "Give --policy, --processors or --site more than once to compare them side by side.",
          .check = [wanted] { return check_simulation(*wanted); },
          .run = [&common, wanted] { return simulate(*wanted, common.style); }};
}

}  // namespace allot::cli
