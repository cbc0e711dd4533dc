#include "advice/why/slurm_reasons.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

#include "advice/prose.h"
#include "base/text/strings.h"

namespace allot::advice {
namespace {

enum class Lookup : std::uint8_t { job, limits, partition, release, nodes };

struct Entry {
  const char* pattern;
  const char* meaning;
  const char* outlook;
  Lookup lookup;
};

constexpr const char* kWhenOthersEnd =
    "It can start when enough of the jobs that count against that limit have ended.";
constexpr const char* kNever = "It will not start as it is.";
constexpr const char* kByItself = "That usually passes by itself within minutes.";
constexpr const char* kUpToTheSite = "That is for the administrators to change.";

// The first that matches counts.
constexpr auto kEntries = std::to_array<Entry>({
    {"RunMin", "is at a limit on the time that running jobs have left between them, weighed by their size",
     "It can start as those jobs get nearer to their limits. A shorter --time needs less of it.",
     Lookup::limits},
    {"^(QOS|Assoc)Max.*Min(ute)?s", "asks for more time, times its size, than one job may have", kNever,
     Lookup::limits},
    {"Grp.*(Min(ute)?s|Wall)|QOSUsageThreshold", "would overspend a budget of computing time",
     "It waits until that usage has faded or is reset, or the budget is raised. A smaller or shorter job may "
     "still fit.",
     Lookup::limits},
    {"^QOSMin", "asks for less than the least that its QOS allows", kNever, Lookup::limits},
    {"^(QOS|Assoc)Max.*PerJob|^(QOS|Assoc)Max.*PerNode", "asks for more than one job may have", kNever,
     Lookup::limits},
    {"^(Invalid|Account|QOS)(Account|QOS|NotAllowed)", "has an account or a QOS that it may not use there",
     kNever, Lookup::partition},
    {"^QOS|^Max.*PerAccount", "is at a limit of its QOS, or of its partition's", kWhenOthersEnd,
     Lookup::limits},
    {"^Assoc|^AccountingPolicy", "is at a limit of its owner or its account", kWhenOthersEnd, Lookup::limits},
    {"^Partition(Down|Inactive)", "is in a partition that starts no jobs now", kUpToTheSite,
     Lookup::partition},
    {"^Partition|^MaxMemPerLimit", "asks for more than its partition allows", kNever, Lookup::partition},
    {"^Job.s (account|QOS) not permitted", "has an account or a QOS that its partition does not take", kNever,
     Lookup::partition},
    {"^(Bad)?Constraints", "asks for a mix of features, CPUs, memory and GPUs that no nodes have", kNever,
     Lookup::nodes},
    {"(?i)launch.failed", "could not be launched on its nodes, so Slurm put it back on hold",
     "It waits to be released. Tell the administrators if that happens again.", Lookup::release},
    {"(?i)env.retrieval", "is on hold, since Slurm could not get its owner's login environment on the node",
     "It waits to be released. Look for something slow or interactive in the shell's start-up files.",
     Lookup::release},
    {"(?i)held|hold|ReservationDeleted", "has been put on hold by Slurm", "It waits to be released.",
     Lookup::release},
    {"^BurstBuffer", "waits for its burst buffer",
     "It can start once that has space, and its files are staged.", Lookup::job},
    {"^(Cleaning|Prolog|FedJobLock|WaitingForScheduling)", "waits for Slurm to finish a step of its own",
     kByItself, Lookup::job},
    {"^(NodeDown|FrontEndDown|Power)", "needs nodes that are out of service", kUpToTheSite, Lookup::nodes},
    {"", "waits for a reason that allot does not know", "`man squeue` lists Slurm's reasons.", Lookup::job},
});

NextStep step_for(Lookup lookup, const Job& job) {
  const JobRequest& request = job.request();
  switch (lookup) {
    case Lookup::limits:
      return {"To see the limits, each with what is used of it in brackets",
              "scontrol show assoc_mgr flags=assoc,qos " + shell_word("accounts=" + request.account)};
    case Lookup::partition:
      return {"To see the partition's rules",
              "scontrol show partition " + shell_word(request.partitions.front())};
    case Lookup::release: return {"To release it", "scontrol release " + shell_word(job_name(job))};
    case Lookup::nodes: return {"To see the nodes", "sinfo -o '%N %T %c %m %G %f'"};
    case Lookup::job: break;
  }
  return {"To see all that Slurm says of it", "scontrol show job " + std::to_string(number(job.id))};
}

}  // namespace

Gloss gloss_of(std::string_view reason, const Job& job) {
  const Entry& entry = *std::ranges::find_if(
      kEntries, [&](const Entry& each) { return RE2::PartialMatch(reason, RE2{each.pattern, RE2::Latin1}); });
  return {fmt::format("{}: Slurm's reason is {}", entry.meaning, printable(reason)), entry.outlook,
          step_for(entry.lookup, job)};
}

}  // namespace allot::advice
