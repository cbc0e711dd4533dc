// `up`, `status` and `down` for a cluster that outlives the command.
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/text/strings.h"
#include "cli/allot/hosts/member.h"
#include "cli/allot/local/daemon.h"
#include "cli/allot/local/report.h"
#include "cli/allot/local/state_folder.h"
#include "cli/allot/shell.h"
#include "cli/common/console.h"
#include "cli/common/process.h"
#include "host/exposure.h"

namespace allot::cli {
namespace {

std::string next_steps(const std::string& state_dir) {
  return fmt::format(
      "\nTry `srun hostname`, or `sbatch --wrap 'sleep 30'` and then `squeue`.\n`allot down{}` stops it.\n",
      state_option(state_dir));
}

bool satisfies(const Site& site, const Claim& claim) {
  if (!claim.site_file.empty()) return same_file(site.file, claim.site_file);
  if (!site.file.empty()) return !claim.any_hardware();
  if (site.nodes.empty()) return false;
  const Node& node = site.nodes.front();
  return (!claim.nodes || *claim.nodes == site.nodes.size()) && (!claim.cpus || *claim.cpus == node.cpus()) &&
         (!claim.memory_mib || *claim.memory_mib == node.memory_mib);
}

struct Started {
  wire::ClusterState cluster;
  bool was_up = false;
};

Result<Started> ensure_daemon(const wire::Places& places, const Claim& claim) {
  // Of two `allot up` at once, the second waits here and then finds the first one's daemon.
  const auto turn = open_log(places.state_dir);
  ALLOT_TRY(turn);
  ::flock(turn->get(), LOCK_EX);

  auto daemon = RunningDaemon::find(places.socket);
  ALLOT_TRY(daemon);
  if (*daemon) return Started{(*daemon)->state(), true};
  ALLOT_TRY(start_daemon(places, claim));
  daemon = RunningDaemon::find(places.socket);
  ALLOT_TRY(daemon);
  if (*daemon) return Started{(*daemon)->state(), false};
  return fail("the daemon started and is gone again; its log is " + log_path(places.state_dir));
}

int report_member(const RunningDaemon& daemon, Style style, const std::string& advice = "") {
  print(style == Style::json ? member_json(daemon) : describe_member(daemon) + advice);
  return report_breaches(daemon) == 0 && daemon.reaches_controller() ? 0 : 1;
}

Result<> check_claims_nothing(const wire::Places& places, const Claim& claim) {
  if (!is_member(places.state_dir) || (!claim.any_hardware() && claim.site_file.empty())) return {};
  return fail(printable(places.state_dir) +
              " is a host's in a cluster of many machines; for a rehearsal, choose another with --state");
}

std::string no_cluster_text(const std::string& state_dir) {
  const std::string_view chosen = state_dir.empty() ? variable(wire::kSocketVariable) : "";
  if (chosen.empty())
    return fmt::format("No cluster is up. `allot up{}` starts one.\n", state_option(state_dir));
  return fmt::format("No cluster is up at {}, which {} names.\n", printable(chosen), wire::kSocketVariable);
}

std::string stopped_text(const wire::ClusterState& before, bool cancelled_jobs) {
  const std::uint64_t jobs = before.running_jobs + before.pending_jobs;
  if (jobs == 0) return "The cluster is down.\n";
  if (cancelled_jobs) return fmt::format("The cluster is down, with {} cancelled.\n", count_of(jobs, "job"));
  return fmt::format(
      "The cluster is down, with {} still running and {} pending. The next `allot up` takes over.\n",
      count_of(before.running_jobs, "job"), before.pending_jobs);
}

Result<int> cancel_while_down(const std::string& state_dir, Style style) {
  const auto places = places_for(state_dir_meant(state_dir));
  ALLOT_TRY(places);
  if (is_member(places->state_dir))
    return fail("jobs on many machines can be cancelled only while their controller is up");
  const bool has_state = ::access((places->state_dir + '/' + wire::kStoreName).c_str(), F_OK) == 0;
  if (has_state) ALLOT_TRY(cancel_jobs_left_at(*places));
  if (style == Style::json) {
    print(no_cluster_json());
  } else {
    print(has_state ? "The cluster is down, and any jobs that it had left are cancelled.\n"
                    : no_cluster_text(state_dir));
  }
  return 0;
}

}  // namespace

Result<int> up_in_background(const std::string& state_dir, const Claim& claim, Style style) {
  const auto places = places_for(state_dir);
  ALLOT_TRY(places);
  ALLOT_TRY(check_claims_nothing(*places, claim));
  if (const auto exposure = host::exposure_of(places->state_dir)) print_warning(*exposure);
  if (is_member(places->state_dir)) {
    return start_member(*places, AtBoot::as_it_is).map([&](const RunningDaemon& daemon) {
      report_member(daemon, style, shell_setup(*places));
      return daemon.host()->breaches.empty() ? 0 : 1;
    });
  }
  const auto started = ensure_daemon(*places, claim);
  ALLOT_TRY(started);
  if (started->was_up && !satisfies(started->cluster.site, claim)) {
    const std::string& file = started->cluster.site.file;
    return fail(fmt::format("the cluster is already up, with {}; run `allot down{}` first",
                            file.empty() ? "other hardware" : "the site file " + printable(file),
                            state_option(state_dir)));
  }
  if (style == Style::json) {
    print(cluster_json(started->cluster));
  } else {
    print(started->was_up ? "The cluster is already up.\n" : "The cluster is up.\n");
    if (started->was_up && !claim.site_file.empty())
      print("If its site file has changed since, `scontrol reconfigure` applies that.\n");
    print(describe_cluster(started->cluster) + shell_setup(*places) + next_steps(state_dir));
  }
  return 0;
}

Result<int> up_in_foreground(const std::string& state_dir, const Claim& claim) {
  const auto places = places_for(state_dir);
  ALLOT_TRY(places);
  ALLOT_TRY(check_claims_nothing(*places, claim));
  const auto command = daemon_command(*places, claim);
  ALLOT_TRY(command);
  return tl::make_unexpected(exec(*command));
}

Result<int> status(const std::string& state_dir, Style style) {
  const auto daemon = RunningDaemon::find_by_folder(state_dir);
  ALLOT_TRY(daemon);
  if (!*daemon) {
    print(style == Style::json ? no_cluster_json() : no_cluster_text(state_dir));
    return 1;
  }
  if ((*daemon)->host()) return report_member(**daemon, style);
  const wire::ClusterState& cluster = (*daemon)->state();
  print(style == Style::json ? cluster_json(cluster) : "The cluster is up.\n" + describe_cluster(cluster));
  return 0;
}

Result<int> down(const std::string& state_dir, bool cancel_jobs, Style style) {
  auto daemon = RunningDaemon::find_by_folder(state_dir);
  ALLOT_TRY(daemon);
  if (!*daemon) {
    if (cancel_jobs) return cancel_while_down(state_dir, style);
    print(style == Style::json ? no_cluster_json() : no_cluster_text(state_dir));
    return 0;
  }
  ALLOT_TRY((*daemon)->stop(cancel_jobs));
  if (const auto& host = (*daemon)->host(); host && host->part == wire::HostState::Part::agent) {
    print(style == Style::json
              ? no_cluster_json()
              : "This host's agent is down. Its jobs go on, and the next `allot up` finds them.\n");
    return 0;
  }
  const wire::ClusterState& before = (*daemon)->state();
  print(style == Style::json ? stopped_json(before, cancel_jobs) : stopped_text(before, cancel_jobs));
  return 0;
}

}  // namespace allot::cli
