#include <array>

#include "base/text/hostlist.h"
#include "base/text/times.h"
#include "cli/common/accounts_of_host.h"
#include "cli/listing/job_facts.h"
#include "cli/squeue/lines.h"
#include "words/slurm_words.h"

namespace allot::cli::squeue {
namespace {

using L = const StepLine&;
using std::to_string;

constexpr StepField unset(char letter, std::string_view word, std::string_view heading) {
  return {.letter = letter, .word = word, .heading = heading, .constant = "(null)"};
}

// The batch step has the highest number, so it follows srun's steps.
SortValue by_id(L l) {
  constexpr std::uint64_t kElevenDigits = 10'000'000'000;
  return {id_order(*l.job), to_string(kElevenDigits + number(l.step->id))};
}

std::string nodes(L l) { return compress_hostlist(node_names(l.step->placement)); }
Seconds elapsed(L l) { return Seconds{unix_seconds(l.snapshot->now) - unix_seconds(l.step->start)}; }
std::uint32_t tasks(L l) { return l.step->id == StepId::batch ? 1 : totals(l.step->placement).tasks; }
std::string state(L l) { return std::string(long_name(queue_state(*l.job))); }

std::string time_limit(L l) {
  return l.step->time_limit ? format_short_duration(*l.step->time_limit) : "UNLIMITED";
}

constexpr auto kFields = std::to_array<StepField>({
    {'i', "StepID", "STEPID", [](L l) { return step_id_text(*l.job, l.step->id); }, by_id},
    {0, "JobID", "JOB_ID", [](L l) { return to_string(number(l.job->id)); }},
    {0, "ArrayJobID", "ARRAY_JOB_ID",
     [](L l) { return to_string(l.job->array ? number(l.job->submission->id) : 0); }},
    {0, "ArrayTaskID", "ARRAY_TASK_ID", [](L l) { return l.job->array ? tasks_text(*l.job->array) : "N/A"; }},
    {'j', "StepName", "NAME", [](L l) { return l.step->name; }},
    {0, "StepState", "STATE", state},
    {'u', "UserName", "USER", [](L l) { return user_name(l.job->user()); }},
    {'U', "UserID", "UID", [](L l) { return to_string(number(l.job->user())); },
     [](L l) { return SortValue{number(l.job->user())}; }},
    {0, "Cluster", "CLUSTER", [](L l) { return l.snapshot->cluster; }},
    {'P', "Partition", "PARTITION", [](L l) { return partition_text(*l.job); }},
    {'N', "Nodes", "NODELIST", nodes, [](L l) { return node_order(nodes(l)); }},
    {'A', "NumTasks", "TASKS", [](L l) { return to_string(tasks(l)); },
     [](L l) { return SortValue{tasks(l)}; }},
    {0, "NumCPUs", "NUM_CPUS", [](L l) { return to_string(totals(l.step->placement).cpus); }},
    {'S', "StartTime", "START_TIME", [](L l) { return format_instant(l.step->start); },
     [](L l) { return SortValue{unix_seconds(l.step->start)}; }},
    {'M', "TimeUsed", "TIME", [](L l) { return format_short_duration(elapsed(l)); },
     [](L l) { return SortValue{elapsed(l).count()}; }},
    {'l', "TimeLimit", "TIME_LIMIT", time_limit,
     [](L l) { return SortValue{l.step->time_limit.value_or(Minutes::max()).count()}; },
     Overflow::numbers_shown},

    // Features that allot's steps lack, under the headings that Slurm gives them.
    {.word = "CPUFreq", .heading = "CPU_FREQ", .constant = "Unknown-Unknown:Unknown"},
    unset('b', "tres-per-node", "TRES_PER_JOB"),
    unset(0, "gres", "TRES_PER_JOB"),
    unset(0, "Container", "CONTAINER"),
    unset(0, "cpus-per-tres", "CPUS_PER_TRES"),
    unset(0, "mem-per-tres", "MEM_PER_TRES"),
    unset(0, "Network", "NETWORK"),
    unset(0, "ResvPorts", "RESERVED_PORTS"),
    unset(0, "tres-bind", "TRES_BIND"),
    unset(0, "tres-freq", "TRES_FREQ"),
    unset(0, "tres-per-job", "TRES_PER_STEP"),
    unset(0, "tres-per-socket", "TRES_PER_SOCKET"),
    unset(0, "tres-per-step", "TRES_PER_STEP"),
    unset(0, "tres-per-task", "TRES_PER_TASK"),
});

}  // namespace

std::span<const StepField> step_fields() { return kFields; }

}  // namespace allot::cli::squeue
