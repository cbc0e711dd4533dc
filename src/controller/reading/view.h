// The queue and the nodes as of the last commit, for readers. Any thread may use it.
//
// The scheduler never waits for a reader: if one has the view, the update is left for whoever comes next.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "controller/overview/board.h"
#include "core/core.h"
#include "wire/calls.h"

namespace allot::controller {

struct ViewUpdate {
  bool from_scratch = false;
  std::vector<JobPtr> jobs;  // a later one replaces an earlier
  std::map<StepKey, Step> steps;
  std::vector<JobId> expired;
  std::optional<core::Plan> plan;
  std::shared_ptr<const core::Foresight> foresight;            // null if it is unchanged
  std::vector<std::pair<std::size_t, wire::NodeState>> nodes;  // by their places in the site's list
  std::shared_ptr<const core::Ranking> ranking;                // never null, and so its rules have the site
  std::vector<Person> people;
  std::vector<Consumption> consumptions;
  std::optional<Experience> experience;  // of the users for whom it has changed
  core::Census census;
};

// The answer to a query as of one moment.
struct QueueSnapshot {
  std::vector<JobPtr> jobs;
  std::shared_ptr<const core::Plan> plan;
  std::shared_ptr<const core::Foresight> foresight;
  std::shared_ptr<const core::Ranking> ranking;
  Instant time;
  std::map<JobId, std::vector<Step>> steps;
  bool any_job_known = false;

  // With the reason and the forecast that the plan has for the job, and its priority by now.
  [[nodiscard]] wire::QueueRow row(std::size_t index) const;
};

struct NodesSnapshot {
  std::shared_ptr<const core::Rules> rules;
  std::vector<wire::NodeState> nodes;  // in the order of the site's
  core::Census census;
};

// Requires: an update is published before anything is asked.
class View {
 public:
  void publish(ViewUpdate update);

  [[nodiscard]] QueueSnapshot queue(const wire::call::QueryQueue& query);
  // The snapshot lacks its jobs, which are those of the queue.
  [[nodiscard]] std::pair<Snapshot, QueueSnapshot> snapshot(const wire::call::QuerySnapshot& query);
  // All but the daemon's facts.
  [[nodiscard]] wire::ClusterState cluster(const wire::call::QueryCluster& query);
  [[nodiscard]] NodesSnapshot nodes();
  [[nodiscard]] core::Census census();
  [[nodiscard]] wire::Shares shares();
  // Calls back while it is held, which must be briefly.
  void look(const std::function<void(const Sight&)>& use);
  [[nodiscard]] JobPtr job(JobId id);
  [[nodiscard]] bool has_job_on(UserId user, const std::string& node);
  // Waits for no reader.
  [[nodiscard]] std::shared_ptr<const core::Rules> rules();

 private:
  struct Contents {
    std::map<JobId, JobPtr> jobs;
    std::set<std::pair<JobId, JobId>> tasks;  // array, and record under an id of its own
    std::set<std::pair<UserId, JobId>> on_nodes;
    std::map<StepKey, Step> running_steps;
    std::shared_ptr<const core::Plan> plan = std::make_shared<const core::Plan>();
    std::shared_ptr<const core::Foresight> foresight = std::make_shared<const core::Foresight>();
    std::shared_ptr<const core::Ranking> ranking;
    std::vector<wire::NodeState> nodes;
    core::People people;
    core::Consumptions consumptions;
    std::map<UserId, std::vector<PastRun>> past_runs;
    Seconds usual_stay{0};
    core::Census census;
    Board board;

    void apply(ViewUpdate update);
    [[nodiscard]] std::vector<JobPtr> select(const std::vector<JobSelector>& selectors) const;
  };

  // These require that contents_mutex_ is held.
  void catch_up();
  [[nodiscard]] QueueSnapshot select(const wire::call::QueryQueue& query);
  [[nodiscard]] Experience experience_for(const std::vector<JobPtr>& jobs) const;
  [[nodiscard]] std::shared_ptr<const core::Ranking> recent_ranking(Instant now);
  [[nodiscard]] const Site& site_without_members();

  std::mutex contents_mutex_;
  Contents contents_;
  std::shared_ptr<const core::Rules> brief_of_;  // these two are guarded like the contents
  Site brief_site_;
  std::mutex backlog_mutex_;
  std::vector<ViewUpdate> backlog_;
  std::shared_ptr<const core::Rules> rules_;  // guarded like the backlog
};

}  // namespace allot::controller
