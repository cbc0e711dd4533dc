#include "cli/allot/web/slurm/past.h"

#include "slurm/read/history.h"

namespace allot::cli::dashboard {
namespace {

// Slurm's database hears of an end some time after its controller.
constexpr Minutes kOverlap{10};

}  // namespace

Result<> Past::catch_up(const Calendar& calendar) {
  const Instant now = wall_clock();
  const Instant since = std::max(now - span_, read_until_ - kOverlap);
  auto rows = slurm::read_history({.user = user_, .window = {since, now}});
  ALLOT_TRY(rows);
  read_until_ = now;
  for (slurm::Accounted& row : *rows) {
    const JobPtr job = std::make_shared<const Job>(std::move(row.record.job));
    if (row.is_sketch || !job->settled() || job->outcome->time < since) continue;
    names_.try_emplace(job->user(), std::move(row.owner));
    if (user_) jobs_.insert_or_assign(job->id, job);
    if (entered_.emplace(job->outcome->time, job->id).second) ledger_.enter(job, calendar);
  }
  entered_.erase(entered_.begin(), entered_.lower_bound({now - kOverlap, JobId{}}));
  std::erase_if(jobs_, [&](const auto& each) { return each.second->outcome->time < now - span_; });
  return {};
}

}  // namespace allot::cli::dashboard
