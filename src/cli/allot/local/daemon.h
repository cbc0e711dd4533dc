// Starting a host's daemon, asking how it is, and stopping it.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "cli/allot/commands.h"
#include "wire/calls.h"
#include "wire/connection.h"
#include "wire/places.h"

namespace allot::cli {

// The folder that holds this program and Slurm's commands.
[[nodiscard]] Result<std::string> bin_folder();

// The user's own places, or those within `state_dir` if that is not empty. The paths are absolute.
[[nodiscard]] Result<wire::Places> places_for(const std::string& state_dir);

[[nodiscard]] std::string log_path(const std::string& state_dir);

// Opens the daemon's log for appending, making its folder if need be.
[[nodiscard]] Result<Fd> open_log(const std::string& state_dir);

// Whether `allot init` or `allot join` has set the folder up.
[[nodiscard]] bool is_member(const std::string& state_dir);

[[nodiscard]] Result<std::vector<std::string>> daemon_command(const wire::Places& places, const Claim& claim);

// Starts the daemon as a child in a session of its own, and waits until it serves. Given the reading end of a
// pipe as `lifeline`, it removes its jobs, its state and itself when that pipe closes.
[[nodiscard]] Result<pid_t> start_daemon(const wire::Places& places, const Claim& claim,
                                         const Fd& lifeline = {});

// For a cluster that is down: has a daemon end the jobs that still run or wait there, and start none.
[[nodiscard]] Result<> cancel_jobs_left_at(const wire::Places& places);

// Has the daemon's program carry out one of those two.
[[nodiscard]] Result<> run_setup(const wire::Places& places, const Claim& claim,
                                 const std::vector<std::string>& options);

// A daemon that has answered. Unlike Slurm's commands, this never waits for one that is away.
class RunningDaemon {
 public:
  // Nothing if nobody listens on `socket`. An empty one means the cluster that Slurm's commands would reach.
  [[nodiscard]] static Result<std::optional<RunningDaemon>> find(const std::string& socket);

  [[nodiscard]] static Result<std::optional<RunningDaemon>> find_by_folder(const std::string& state_dir) {
    return find(state_dir.empty() ? "" : state_dir + '/' + wire::kSocketName);
  }

  // These are as they were when it was found. The first is absent on a cluster of one machine.
  [[nodiscard]] const std::optional<wire::HostState>& host() const { return host_; }
  [[nodiscard]] bool reaches_controller() const { return !host_ || host_->link_trouble.empty(); }
  // Requires: reaches_controller(). Its daemon's facts are of this host.
  [[nodiscard]] const wire::ClusterState& state() const { return state_; }

  template <class Expected>
  [[nodiscard]] Result<Expected> ask(wire::Call call, std::optional<Millis> patience = kReplyPatience) {
    auto reply = exchange(std::move(call), patience);
    ALLOT_TRY(reply);
    if (auto* expected = std::get_if<Expected>(&*reply)) return std::move(*expected);
    return fail("the cluster gave an answer of the wrong kind");
  }

  // Returns once its process has ended, so that another can start at once.
  [[nodiscard]] Result<> stop(bool cancel_jobs);

 private:
  static constexpr Seconds kReplyPatience{60};

  explicit RunningDaemon(wire::Connection connection) : connection_(std::move(connection)) {}
  [[nodiscard]] Result<wire::Reply> exchange(wire::Call call, std::optional<Millis> patience);

  wire::Connection connection_;
  std::optional<wire::HostState> host_;
  wire::ClusterState state_;
};

}  // namespace allot::cli
