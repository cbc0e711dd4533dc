#include <fmt/core.h>

#include "base/text/counts.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "words/refusal.h"
#include "words/refusal/parts.h"

namespace allot {
namespace {

using Holder = LimitName::Holder;
using Scope = LimitName::Scope;
using Measure = LimitName::Measure;

std::string date_text(std::uint64_t seconds) { return format_instant(Instant{Seconds{seconds}}); }

// A reservation may never end.
std::string until_text(std::uint64_t seconds) {
  const bool ends = seconds != 0 && seconds < static_cast<std::uint64_t>(unix_seconds(Instant::max()));
  return ends ? " until " + date_text(seconds) : "";
}

std::string time_text(std::uint64_t minutes) { return format_duration(Minutes{minutes}); }

// `place` ends the sentence: " in partition main".
std::string explain_size(const Rejection& rejection, std::string_view place) {
  const auto sentence = [&](auto text, std::string_view what) {
    return fmt::format("asked for {} {}, and the most{} is {}", text(rejection.asked), what, place,
                       text(rejection.allowed));
  };
  const auto count = [](std::uint64_t value) { return value; };
  switch (rejection.cause) {
    case Cause::time_limit: return sentence(time_text, "of time");
    case Cause::node_count:
      if (rejection.allowed == 0)
        return fmt::format("there are no nodes{} yet; `allot join` adds one", place);
      return sentence(count, "nodes");
    case Cause::task_count: return sentence(count, "tasks");
    case Cause::cpus_per_task: return sentence(count, "CPUs per task");
    case Cause::cpus_per_node: return sentence(count, "CPUs per node");
    case Cause::tasks_per_node: return sentence(count, "tasks per node");
    case Cause::partition_memory:
    case Cause::memory_per_node: return sentence(format_size_exact, "of memory per node");
    case Cause::memory_per_cpu: return sentence(format_size_exact, "of memory per CPU");
    case Cause::memory_per_gpu: return sentence(format_size_exact, "of memory per GPU");
    case Cause::tmp_disk: return sentence(format_size_exact, "of temporary disk");
    case Cause::node_layout:
      return fmt::format(
          "every node{} is excluded, or lacks the sockets, cores or threads asked for; "
          "`sinfo -No '%N %z'` shows them",
          place);
    default: return "";
  }
}

std::string explain_gpus(const Rejection& rejection) {
  return fmt::format(
      "asked for {} GPU{}{}, and {}", rejection.asked, rejection.asked == 1 ? "" : "s",
      rejection.subject.empty() ? "" : " of model " + printable(rejection.subject),
      rejection.allowed == 0 ? "there is none" : fmt::format("the most is {}", rejection.allowed));
}

// "4 CPUs", "10G of memory".
std::string amount_text(const LimitName& limit, std::uint64_t count) {
  if (limit.measure == Measure::time) return time_text(count) + " of time";
  const std::string name = printable(limit.resource.name);
  switch (limit.resource.kind) {
    case Resource::Kind::cpu: return with_noun(count, "CPU");
    case Resource::Kind::memory: return format_size_exact(count) + " of memory";
    case Resource::Kind::node: return with_noun(count, "node");
    case Resource::Kind::billing: return fmt::format("a billing of {}", count);
    case Resource::Kind::gpu: return with_noun(count, "GPU") + (name.empty() ? "" : " of model " + name);
    case Resource::Kind::licence: break;
  }
  return with_noun(count, name + " license");
}

std::string figure_text(const LimitName& limit, std::uint64_t count) {
  if (limit.measure == Measure::time) return time_text(count);
  return limit.resource.kind == Resource::Kind::memory ? format_size_exact(count) : std::to_string(count);
}

std::string holder_text(Holder holder, const std::string& name) {
  switch (holder) {
    case Holder::qos: return "QOS " + name;
    case Holder::account: return "account " + name;
    case Holder::membership: return "your membership of account " + name;
    case Holder::exception: break;
  }
  return "your personal limit";
}

// To whom the limit applies, after its figure.
std::string_view scope_text(const LimitName& limit) {
  if (limit.scope == Scope::per_job) return "for each job";
  if (limit.holder == Holder::membership || limit.holder == Holder::exception) return "at once";
  if (limit.scope == Scope::total) return "in all";
  return limit.scope == Scope::per_user ? "for each user" : "for each account";
}

std::string explain_policy_limit(const Rejection& rejection) {
  const LimitName limit = rejection.limit.value_or(LimitName{});
  const std::string holder = holder_text(limit.holder, printable(rejection.subject));
  if (limit.measure == Measure::running_jobs || limit.measure == Measure::submitted_jobs) {
    const auto* kind = limit.measure == Measure::running_jobs ? "running job" : "waiting or running job";
    return fmt::format("{}{} allows {} {}{}",
                       rejection.asked > 1 ? fmt::format("asked for {} jobs, and ", rejection.asked) : "",
                       holder, with_noun(rejection.allowed, kind), scope_text(limit),
                       rejection.used > 0 ? fmt::format(", with {} there already", rejection.used) : "");
  }
  return fmt::format(
      "asked for {}, and {} allows {} {}{}", amount_text(limit, rejection.asked), holder,
      figure_text(limit, rejection.allowed), scope_text(limit),
      rejection.used > 0 ? fmt::format(", with {} in use", figure_text(limit, rejection.used)) : "");
}

std::string explain_access(const Rejection& rejection, const std::string& subject) {
  constexpr std::string_view kRenewal = "once it is renewed, jobs are accepted at once";
  const auto not_for = [&](std::string_view whom) {
    return fmt::format("partition {0} is not for {1}; `scontrol show partition {0}` says who may use it",
                       subject, whom);
  };
  switch (rejection.cause) {
    case Cause::not_a_member:
      return subject.empty() ? "you are a member of no account; an administrator can add you to one"
                             : "you are not a member of account " + subject;
    case Cause::membership_expired:
      return fmt::format("your membership of account {} expired at {}; {}", subject,
                         date_text(rejection.allowed), kRenewal);
    case Cause::left_group:
      return fmt::format("your membership of the group {}, which gave you the account, has expired; {}",
                         subject, kRenewal);
    case Cause::user_blocked:
      return "you are blocked until an administrator lifts that" + (subject.empty() ? "" : ": " + subject);
    case Cause::qos_not_granted: return fmt::format("you may not use QOS {} under this account", subject);
    case Cause::partition_closed: return fmt::format("partition {} takes no jobs now", subject);
    case Cause::partition_denies_group: return not_for("groups that you are in");
    case Cause::partition_denies_account: return not_for("this account");
    case Cause::partition_denies_qos: return not_for("this QOS");
    case Cause::reservation_denied:
      return fmt::format("reservation {} is for other users and accounts", subject);
    case Cause::licence_denied: return fmt::format("license {} is not for this account", subject);
    default: return "";
  }
}

std::string explain_wait(const Rejection& rejection, const std::string& subject) {
  switch (rejection.cause) {
    case Cause::nodes_unavailable: return subject.empty() ? "" : "drained or down: " + subject;
    case Cause::partition_down: return fmt::format("partition {} is down, and starts no jobs", subject);
    case Cause::maintenance:
      return fmt::format("it would run into the maintenance {}{}", subject, until_text(rejection.allowed));
    case Cause::nodes_reserved:
      return fmt::format("it would run into reservation {}, which is for others{}", subject,
                         until_text(rejection.allowed));
    case Cause::reservation_not_open: return fmt::format("reservation {} has not begun", subject);
    case Cause::licences_busy: return fmt::format("other jobs have the {} licenses", subject);
    default: return "";
  }
}

// Each mistake keeps its own line.
std::string printable_lines(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(printable(line));
  return join(lines, "\n");
}

std::string explain_amendment(const Rejection& rejection, const std::string& subject) {
  switch (rejection.cause) {
    case Cause::declared_in_file:
      return fmt::format("it is declared in {}, line {}; edit the file and run `scontrol reconfigure`",
                         subject, rejection.allowed);
    case Cause::stale_revision: return "someone else changed the site meanwhile; try again";
    case Cause::in_use:
    case Cause::contradiction:
    case Cause::not_vouched:
    case Cause::node_state:
    case Cause::nodes_busy: return subject;
    case Cause::no_site_command:
      return fmt::format("the site has no command for that; set {} in the site file", subject);
    case Cause::reservations_overlap:
      return fmt::format("it overlaps reservation {}; Flags=OVERLAP allows that", subject);
    case Cause::bad_site_file:
      return "the site file has mistakes, and the old rules stay in force\n" +
             printable_lines(rejection.subject);
    default: return "";
  }
}

std::string explain_within(const Rejection& rejection, std::string_view default_place) {
  std::string subject = printable(rejection.subject);
  const auto no_such = [&](std::string_view what) {
    return fmt::format("there is no {} \"{}\"", what, subject);
  };
  switch (rejection.cause) {
    case Cause::unknown_partition: return no_such("partition");
    case Cause::unknown_node: return no_such("node") + std::string(default_place);
    case Cause::unknown_feature: return no_such("node with the feature");
    case Cause::unknown_reservation: return no_such("reservation");
    case Cause::unknown_licence: return no_such("license");
    case Cause::unknown_account: return no_such("account");
    case Cause::unknown_qos: return no_such("QOS");
    case Cause::policy_limit: return explain_policy_limit(rejection);
    case Cause::licence_count:
      return fmt::format("asked for {}, and the cluster has {}",
                         with_noun(rejection.asked, subject + " license"), rejection.allowed);
    case Cause::too_few_nodes:
      return fmt::format("asked for {}, and the least in partition {} is {}",
                         with_noun(rejection.asked, "node"), subject, rejection.allowed);
    case Cause::no_gap:
      return fmt::format("{}, and the longest gap between the hours of reservation {} is {}",
                         rejection.asked == 0 ? "the job has no time limit"
                                              : "asked for " + time_text(rejection.asked) + " of time",
                         subject, time_text(rejection.allowed));
    case Cause::no_such_nodes:
      return fmt::format(
          "no set of nodes{} has these features together, or as often as asked; `sinfo -o '%P %D %f'` shows "
          "them",
          subject.empty() ? std::string(default_place) : " in partition " + subject);
    case Cause::node_outside_partition:
      return fmt::format("node {0} is not in the job's partition; `sinfo -Nn {0}` shows where it is",
                         subject);
    case Cause::node_outside_reservation:
      return fmt::format("node {} is not in the job's reservation; `sinfo -T` shows its nodes", subject);
    case Cause::gpus: return explain_gpus(rejection);
    case Cause::deadline:
      return "the job cannot end by its deadline; give a shorter --time or a later --deadline";
    case Cause::over_limit:
      return fmt::format("{}: {} is over the limit of {}", subject, rejection.asked, rejection.allowed);
    case Cause::path_not_mounted:
    case Cause::bad_constraint:
    case Cause::bad_licences:
    case Cause::malformed:
    case Cause::unavailable: return subject;
    default: break;
  }
  for (const auto explain_topic : {explain_access, explain_wait, explain_amendment}) {
    if (std::string text = explain_topic(rejection, subject); !text.empty()) return text;
  }
  return explain_size(rejection, subject.empty() ? default_place : " in partition " + subject);
}

}  // namespace

std::string explain(const Rejection& rejection) { return explain_within(rejection, ""); }

std::string wording::explain_for_step(Rejection rejection) {
  if (rejection.cause == Cause::no_such_nodes || !explain_size(rejection, "").empty())
    rejection.subject.clear();
  return explain_within(rejection, " in this job");
}

}  // namespace allot
