// The load: users, their scripts and an administrator, whose commands repeat a call as the real ones do.
#pragma once

#include "controller/turn/waiters.h"
#include "world.h"

namespace allot::simulation {

struct Cluster;

class Users {
 public:
  explicit Users(Cluster& cluster);

  // So many submissions, and some other commands, at random times in that span.
  void begin(std::uint32_t submissions, Seconds span);
  // An srun in the job.
  void run_step(const Job& job);
  // The administrator gives up on a node, and resumes it later.
  void set_down(const std::string& node);
  // The administrator releases every hold, and resumes the nodes that wait for that.
  void release_everything();
  void lose_controller();
  // Says which, if a command still waits.
  [[nodiscard]] std::optional<std::string> unanswered() const;

 private:
  class Connection;
  using CallId = std::uint32_t;

  struct Call {
    UserId caller{};
    controller::Command command;
    std::string words;                                      // for the trace
    std::function<void(const wire::Reply&)> then;           // may be empty
    std::function<bool()> is_wanted = [] { return true; };  // asked before each try
    std::shared_ptr<Connection> connection;                 // null between tries
  };

  struct Known {
    JobId job{};
    UserId owner{};
    std::string name;
  };

  void submit();
  void depend_on_another(JobRequest& request);
  void await(const Known& known, wire::call::AwaitJob::Until until);
  void change_a_job();
  void change_a_node();
  void take_out(const std::string& verb, const NodeChange& change);

  CallId make(Call call);
  void try_call(CallId id);
  void deliver(const Call& call, const std::shared_ptr<Connection>& connection);
  void answered(CallId id, const Connection& connection, const wire::Reply& reply);
  void hang_up(CallId id);
  // The connection is lost, and with it the knowledge of whether the call was made.
  void break_off(CallId id);

  Cluster& cluster_;
  World& world_;
  std::map<CallId, Call> calls_;
  CallId last_call_ = 0;
  std::uint64_t last_token_ = 0;
  std::vector<Known> known_;
  std::set<std::string> nodes_changed_;
};

}  // namespace allot::simulation
