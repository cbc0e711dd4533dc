// Every decision that allot makes: admission, priority, placement, planning and a job's life.
//
// The core is pure. It has no clock, I/O, threads or hash order, so the same inputs give the same effects.
// Its owner feeds it inputs, calls advance(), saves the effects' journal, and only then acts on the rest.
// One thread at a time may use it.
#pragma once

#include <memory>

#include "base/result.h"
#include "core/effects.h"
#include "core/forecast/foresight.h"
#include "core/plan/free/node_pool.h"
#include "core/policy/ranking.h"

namespace allot::core {

struct State;

struct Accepted {
  std::shared_ptr<const Submission> submission;
  std::vector<JobId> unknown_dependencies;
  std::optional<CpusRaised> cpus_raised;
};

struct Trial {
  std::shared_ptr<const Submission> submission;  // with the id that it would get
  Forecast forecast;
  std::optional<CpusRaised> cpus_raised;
};

struct Census {
  std::uint64_t pending_tasks = 0;
  std::uint64_t running_jobs = 0;
  Quantities licences_used;
  ForecastAccuracy forecasts;
};

class Core {
 public:
  // `calendar` is that of the site's time zone. `retired` are the nodes that stored jobs still run on, and
  // that the site has lost. Requires: the site has a partition.
  Core(SiteSource source, Calendar calendar, const std::vector<Node>& retired, JobId next_id);
  ~Core();

  // What the store had. Restore jobs before their steps, and all the records of a submission together.
  // A finished job may be restored at any time, to be there for the next input.
  void restore(Job job);
  void restore(Step step);
  void restore(NodeStatus status);
  void restore(Person person);
  void restore(const Consumption& consumption);
  void restore(ForecastRecord record);
  // To learn from: each user's latest Habits::kRunsKept runs, oldest first. Before any waiting job.
  void remember(const Job& ended);
  // Bounds memory while a large array is restored. How each task ended is remembered all the same.
  void drop_excess_records();

  // Inputs.
  // The controller has started, so it has no link to any node and runs no errand. However long it was away,
  // each node gets all its time again. Without this, the nodes are taken to be as they were restored.
  void start(Instant now);
  [[nodiscard]] Result<Accepted, Refusal> submit(Instant now, const Identity& owner, JobRequest request);
  [[nodiscard]] std::vector<ChangeResult> change(Instant now, UserId caller, const JobFilter& filter,
                                                 const JobChange& change);
  [[nodiscard]] std::optional<Rejection> change(Instant now, UserId caller, const NodeChange& change);
  [[nodiscard]] Result<Step, Rejection> create_step(Instant now, UserId caller, JobId job,
                                                    const StepRequest& request, std::uint64_t token);
  void hear(Instant now, Report report);
  void hear(Instant now, const ErrandResult& result);
  // What the directory says of a user, before a call of theirs.
  void learn(Person person);
  [[nodiscard]] std::optional<Rejection> amend(Instant now, UserId caller, std::uint64_t revision,
                                               std::vector<Amendment> amendments, PolicyChange record);
  // The site file has been read again. Requires: as for the constructor.
  [[nodiscard]] std::optional<Rejection> redeclare(Instant now, UserId caller, Site declared,
                                                   Calendar calendar);

  // Acts on the time and on the inputs since the last call: starts what can start, and so on. Its work is
  // bounded, so it may leave next_wake() at `now`.
  [[nodiscard]] Effects advance(Instant now);
  // When advance() next has something to do, if no input comes first.
  [[nodiscard]] std::optional<Instant> next_wake() const;

  // When the jobs at the head of the queue, or `only` some, are likely to start. It bears on no decision, so
  // whoever wants forecasts asks for them, after advance() and not before next_foresight().
  [[nodiscard]] Foresight foresee(Instant now, const std::set<JobId>& only = {});
  [[nodiscard]] std::optional<Instant> next_foresight() const;

  // Questions. These change nothing.
  [[nodiscard]] Result<Trial, Refusal> try_out(Instant now, UserId owner, JobRequest request) const;
  // Valid until the next input or advance().
  [[nodiscard]] const Site& site() const;
  // The latest, with the rules in force.
  [[nodiscard]] std::shared_ptr<const Ranking> ranking() const;
  [[nodiscard]] const NodePool& nodes() const;
  [[nodiscard]] Census census() const;
  // Null if the job is unknown or has expired.
  [[nodiscard]] JobPtr job(JobId id) const;
  [[nodiscard]] bool knows(JobId id) const;
  // Null until the job, or every task of the array, has finished; then the one that ended worst.
  [[nodiscard]] JobPtr final_record(JobId id) const;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace allot::core
