// `scontrol update`, of jobs. It hands nodes, partitions and reservations on.
#include "base/text/strings.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"
#include "cli/common/options.h"
#include "cli/scontrol/change_jobs.h"
#include "cli/scontrol/job_settings.h"
#include "cli/scontrol/site/change_nodes.h"
#include "cli/scontrol/site/changes.h"

namespace allot::cli::scontrol {
namespace {

Result<change::Update, Exit> read_job_update(const Settings& settings) {
  if (settings.empty()) return tl::make_unexpected(Exit{complain("No changes specified")});
  change::Update update;
  const Instant now = wall_clock();
  for (const Setting& setting : settings) {
    const auto known = apply_job_setting(setting, now, update);
    if (!known) return tl::make_unexpected(Exit{complain_of_input(known.error())});
    if (!*known) return tl::make_unexpected(Exit{complain_of_key(setting)});
  }
  return update;
}

// The jobs are those of `ids`, or else those named `name`.
int update_jobs(const Style& style, const std::optional<std::string>& ids, const std::string& name,
                Settings settings) {
  JobFilter filter;
  if (const auto user = take(settings, {"UserID", 3})) {
    const auto id = find_user(*user);
    if (!id) return complain("Invalid UserID: " + printable(*user) + "\nRequest aborted");
    filter.users = {*id};
  }
  if (!ids) filter.names = {name};
  const auto make = [&](const JobChange& change) {
    return ids ? change_jobs(style, *ids, change, filter) : change_jobs_by_name(style, filter, change);
  };
  auto update = read_job_update(settings);
  if (!update) return update.error().status;
  if (update->priority != 0U) return make(*update);
  // Priority 0 is Slurm's way to say "held".
  update->priority.reset();
  if (settings.size() > 1 && make(*update) != 0) return 1;
  return make(change::PutOnHold{});
}

}  // namespace

int update(const Style& style, Words words) {
  if (words.empty()) return complain("too few arguments for update keyword");
  auto settings = parse_settings(words);
  if (!settings)
    return complain("Invalid input: " + printable(settings.error().message) + "\nRequest aborted");
  if (const auto ids = take(*settings, {"JobId", 3}))
    return update_jobs(style, ids, "", std::move(*settings));
  if (const auto name = take(*settings, {"JobName", 4}))
    return update_jobs(style, std::nullopt, *name, std::move(*settings));
  if (const auto nodes = take(*settings, {"NodeName", 3}))
    return update_nodes(style, *nodes, std::move(*settings));
  if (const auto name = take(*settings, kReservationKey)) return update_reservation(style, *name, *settings);
  if (const auto name = take(*settings, kPartitionKey)) return update_partition(*name, *settings);
  for (const Keyword other : {Keyword{"StepId", 4}, {"FrontendName", 2}}) {
    if (take(*settings, other))
      return report({"update " + std::string(other.name) + " is not supported yet"});
  }
  return complain(
      "No valid entity in update command\n"
      R"(Input line must include "NodeName", "PartitionName", "Reservation", "JobId", or "SlurmctldDebug")");
}

}  // namespace allot::cli::scontrol
