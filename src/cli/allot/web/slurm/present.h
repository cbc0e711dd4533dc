// A Slurm's queue and nodes at one moment, indexed as allot's own controller has them.
#pragma once

#include "overview/scene.h"
#include "slurm/import/live.h"
#include "slurm/read/outlook.h"
#include "slurm/read/queue.h"

namespace allot::cli::dashboard {

struct Premises {
  slurm::LiveSite live;
  overview::Floor floor;
};

// With only that user's memberships.
[[nodiscard]] Result<Premises> read_premises(const std::string& user);

// What squeue has said of some jobs.
struct Roster {
  Instant time;
  std::map<JobId, JobPtr> jobs;
  overview::Queue queue;
  std::map<UserId, std::string> names;
  std::map<JobId, overview::Prospect> prospects;

  // Refers to the roster.
  [[nodiscard]] overview::Informant informant() const;
};

[[nodiscard]] Result<Roster> read_roster(const slurm::Query& query);

struct Present {
  std::shared_ptr<const Premises> premises;
  Roster roster;
  std::vector<wire::NodeState> nodes;  // these two: by place
  std::vector<slurm::NodeVitals> vitals;
  std::map<JobId, Room> rooms;

  [[nodiscard]] overview::ClusterView cluster_view() const;
  // Nothing for a partition or a node that the site lacks.
  [[nodiscard]] std::optional<overview::PlanView> plan_view(const overview::AskPlan& asked) const;
  [[nodiscard]] std::optional<overview::NodeView> node_view(const std::string& name) const;
};

[[nodiscard]] Result<Present> read_present(std::shared_ptr<const Premises> premises);

}  // namespace allot::cli::dashboard
