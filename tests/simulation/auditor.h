// The checkers. They hold what the product says against what users asked for and were told, and what the
// machines really ran. They use none of the product's reckoning.
#pragma once

#include "controller/turn/turns.h"
#include "world.h"

namespace allot::simulation {

// All that is in the store.
struct Books {
  std::vector<HistoryRow> rows;
  std::vector<Consumption> consumptions;
};

class Auditor {
 public:
  Auditor(World& world, const Site& site) : world_(world), site_(site) {}

  // Of users.
  void asked(const wire::call::Submit& submission);
  void answered(const controller::Command& command, const wire::Reply& reply);
  void abandoned(JobId job) { wishes_[job].may_be_cancelled = true; }

  // Of the controller.
  void given(const controller::Input& input);
  void committed(const JobPtr& job);
  void committed(const wire::NodeState& node) { nodes_[node.status.name] = node; }
  void recovered(const Books& books);

  // Of the machines.
  void began(const std::string& node, const order::Launch& launch);
  void step_began(const std::string& node, const Step& step);
  void step_ended(const std::string& node, const report::StepEnded& ended);
  void ended(const std::string& node, const report::RunEnded& ended);
  void gone(const std::string& node, RunId run);
  // A fault of its node has cost the run its work.
  void harmed(RunId run) { truths_[run].is_harmed = true; }
  void clock_jumped(Millis by, bool of_controller);

  // Says which, if some job or node is not done.
  [[nodiscard]] std::optional<std::string> unfinished() const;
  // Requires: nothing is unfinished.
  void close_books(const Books& books);

 private:
  using Task = std::pair<JobId, std::uint32_t>;  // a submission, and an index if it is an array

  struct Asked {
    wire::call::Submit call;
    std::optional<JobId> acknowledged;
  };

  // What users have asked of one submission since, whether or not it was done.
  struct Wishes {
    bool may_be_cancelled = false;
    bool may_be_released = false;
    std::uint32_t requeues = 0;
    bool is_cancelled = false;  // these two: as they were told
    bool is_held = false;
  };

  // What really became of one run.
  struct Truth {
    bool is_harmed = false;
    std::set<std::string> began_on;
    std::set<std::string> disowned_on;    // an administrator gave their word that it was gone there
    bool has_begun = false;               // its script
    std::optional<report::RunEnded> end;  // on its first node
    Millis cpu{0};
    std::map<StepId, Millis> cpu_of_steps;
  };

  // A run that has processes on one node.
  struct Live {
    Job job;
    Share share;
    std::map<StepId, IndexSet> steps;  // and their CPUs
  };

  [[nodiscard]] static Task task_of(const Job& job);
  void note_change(const wire::call::ChangeJobs& call);
  void harm_runs_on(const std::string& node, bool disowned);
  void check_start(const Job& job);
  void check_only_copy(const std::string& node, const Job& job);
  void check_node(const std::string& node, const Live& newcomer);
  void check_limits(const Job& newcomer);
  void check_allowance(const Allowance& allowance, const std::string& whose,
                       const std::function<bool(const Job&)>& counts);
  void check_dependency(const Job& job);

  void check_all_kept(const Books& books);
  void check_ending(const Job& job);
  [[nodiscard]] bool is_borne_out(const Job& job);
  void check_reruns();
  void check_usage(const HistoryRow& row);
  void check_charges(const Books& books);

  World& world_;
  const Site& site_;
  std::map<std::string, Asked> asked_;  // by name, which is unique
  std::map<JobId, Wishes> wishes_;
  std::map<RunId, JobPtr> records_;
  std::map<std::string, wire::NodeState> nodes_;
  std::map<RunId, Truth> truths_;
  std::map<std::pair<std::string, RunId>, Live> live_;
  std::set<Task> succeeded_;
  bool clocks_agree_ = true;
  Millis set_back_{0};  // the controller's clock, in all
};

}  // namespace allot::simulation
