#include <fmt/core.h>

#include <array>
#include <limits>

#include "base/text/hostlist.h"
#include "base/text/sizes.h"
#include "base/text/times.h"
#include "cli/common/accounts_of_host.h"
#include "cli/listing/job_facts.h"
#include "cli/squeue/lines.h"
#include "jobenv/file_names.h"
#include "words/job_spelling.h"
#include "words/slurm_words.h"

namespace allot::cli::squeue {
namespace {

using L = const JobLine&;
using Per = GpuRequest::Per;
using std::to_string;

constexpr std::int64_t kLast = std::numeric_limits<std::int64_t>::max();

// Fields by the type of their value, which decides both its text and its order.

template <auto kCount>
constexpr JobField count(char letter, std::string_view word, std::string_view heading) {
  return {letter, word, heading, [](L l) { return to_string(kCount(l)); },
          [](L l) { return SortValue{static_cast<std::int64_t>(kCount(l))}; }};
}

std::string instant_text(std::optional<Instant> time) { return time ? format_instant(*time) : "N/A"; }
SortValue instant_order(std::optional<Instant> time) { return {time ? unix_seconds(*time) : kLast}; }

template <auto kTime>
constexpr JobField instant(char letter, std::string_view word, std::string_view heading) {
  return {letter, word, heading, [](L l) { return instant_text(kTime(l)); },
          [](L l) { return instant_order(kTime(l)); }};
}

std::string duration_text(std::optional<Seconds> span) {
  return span ? format_short_duration(*span) : "UNLIMITED";
}
SortValue duration_order(std::optional<Seconds> span) { return {span ? span->count() : kLast}; }

template <auto kSpan>
constexpr JobField duration(char letter, std::string_view word, std::string_view heading,
                            Overflow overflow = Overflow::numbers_shown) {
  return {letter,
          word,
          heading,
          [](L l) { return duration_text(kSpan(l)); },
          [](L l) { return duration_order(kSpan(l)); },
          overflow};
}

constexpr JobField constant(char letter, std::string_view word, std::string_view heading,
                            std::string_view text) {
  return {.letter = letter, .word = word, .heading = heading, .constant = text};
}

std::string or_na(std::string text) { return text.empty() ? "N/A" : std::move(text); }
std::string count_or_na(std::optional<std::uint32_t> value) { return value ? to_string(*value) : "N/A"; }

std::string id(L l) { return l.id(); }
SortValue by_id(L l) { return {id_order(l.job(), l.task)}; }

std::string task_ids(L l) {
  if (l.task) return to_string(*l.task);
  return l.job().array ? tasks_text(*l.job().array) : "N/A";
}
SortValue by_task(L l) { return {l.job().array ? l.task.value_or(l.job().array->tasks.front()) : kLast}; }

std::string reason(L l) {
  const auto folded = l.snapshot->folded_reasons.find(l.job().id);
  return folded != l.snapshot->folded_reasons.end() ? folded->second : reason_code(l.job());
}

std::string nodes_or_reason(L l) {
  if (l.job().run && !l.job().run->lost_nodes.empty()) return '(' + reason(l) + ')';
  switch (queue_state(l.job())) {
    case SlurmState::pending:
    case SlurmState::failed:
    case SlurmState::timeout:
    case SlurmState::out_of_memory:
    case SlurmState::deadline: return '(' + reason(l) + ')';
    default: return node_list(l.job());
  }
}

std::string executing_host(L l) {
  if (l.request().kind != JobKind::batch) return l.request().labels.submit_host;
  return l.job().run ? l.job().run->placement.front().node : "n/a";
}

std::string end(L l) {
  const auto time = end_time(*l.row, l.now());
  return !time && start_time(*l.row, l.now()) ? "NONE" : instant_text(time);
}

std::string size(L l, std::uint64_t mib) {
  return l.convert_units || mib == 0 ? format_size(mib) : to_string(mib) + 'M';
}

std::string fraction_of_top_priority(L l) {
  return fmt::format("{:.14f}", shown_priority(l.job()) / double{std::numeric_limits<std::uint32_t>::max()});
}

std::string sockets_cores_threads(L l) {
  return fmt::format("{}:{}:{}", count_or_star(l.resources().sockets_per_node),
                     count_or_star(l.resources().cores_per_socket),
                     count_or_star(l.resources().threads_per_core));
}

std::int64_t seconds_pending(L l) {
  const Instant until =
      l.job().state == JobState::pending ? l.now() : start_time(*l.row, l.now()).value_or(l.now());
  return std::max<std::int64_t>(0, unix_seconds(until) - unix_seconds(l.job().submission->time));
}

// As wait() encodes it.
int wait_status(ExitStatus exit) { return (exit.code << 8) | exit.signal; }

std::string file(L l, std::string JobFiles::* which) {
  if (l.request().kind != JobKind::batch) return "N/A";
  Job job = l.job();
  if (l.task) job.array = ArrayPart{.tasks = IndexSet::range(*l.task, *l.task), .grouped = false};
  return jobenv::batch_files(job, user_name(job.user())).*which;
}

std::string gpus_per_node(L l) { return or_na(gpus_per(Per::node, l.resources())); }
std::string allocated_tres(L l) {
  const Totals all = job_totals(l.job());
  return queue_tres(all, format_size(all.memory_mib), named_resources(l.request(), all));
}

template <Instant Window::* Bound>
std::optional<Instant> start_bound(L l) {
  const auto range = start_range(*l.row, l.now());
  return range ? std::optional{(*range).*Bound} : std::nullopt;
}

std::string likely_within(L l) {
  const auto range = start_range(*l.row, l.now());
  if (!range) return "N/A";
  const auto from_now = [&](Instant time) {
    return format_short_duration(std::chrono::round<Minutes>(time - l.now()));
  };
  return from_now(range->start) + " to " + from_now(range->end);
}

std::optional<Instant> preempt_time(L l) {
  const auto& run = l.job().run;
  return run && run->preemption ? std::optional{run->preemption->grace.start} : std::nullopt;
}

constexpr auto kFields = std::to_array<JobField>({
    // Which job, and whose.
    {'i', "JobArrayID", "JOBID", id, by_id},
    count<[](L l) { return number(l.job().id); }>('A', "JobID", "JOBID"),
    count<[](L l) { return number(l.job().submission->id); }>('F', "ArrayJobID", "ARRAY_JOB_ID"),
    {'K', "ArrayTaskID", "ARRAY_TASK_ID", task_ids, by_task},
    {'j', "Name", "NAME", [](L l) { return l.request().name; }},
    {'u', "UserName", "USER", [](L l) { return user_name(l.job().user()); }},
    count<[](L l) { return number(l.job().user()); }>('U', "UserID", "UID"),
    {'g', "GroupName", "GROUP", [](L l) { return group_name(l.job().submission->owner.group); }},
    count<[](L l) { return number(l.job().submission->owner.group); }>('G', "GroupID", "GROUP"),
    {'a', "Account", "ACCOUNT", [](L l) { return or_null(l.request().account); }},
    {'q', "QOS", "QOS", [](L l) { return or_null(l.request().qos); }},
    {'k', "Comment", "COMMENT", [](L l) { return or_null(l.request().labels.comment); }},
    {'w', "WCKey", "WCKEY", [](L l) { return or_null(l.request().labels.wckey); }},
    {0, "Cluster", "CLUSTER", [](L l) { return l.snapshot->cluster; }},
    {0, "AllocNodes", "ALLOC_NODES", [](L l) { return l.request().labels.submit_host; }},
    count<[](L l) { return l.request().labels.submit_session; }>(0, "AllocSID", "ALLOC_SID"),

    // How it stands.
    {'t', "StateCompact", "ST", [](L l) { return std::string(short_name(queue_state(l.job()))); }},
    {'T', "State", "STATE", [](L l) { return std::string(long_name(queue_state(l.job()))); }},
    {'r', "Reason", "REASON", reason},
    {'R', "ReasonList", "NODELIST(REASON)", nodes_or_reason},
    {'E', "Dependency", "DEPENDENCY", [](L l) { return or_null(format_dependency(l.job().awaited)); }},
    {'p', "Priority", "PRIORITY", fraction_of_top_priority,
     [](L l) { return SortValue{shown_priority(l.job())}; }},
    count<[](L l) { return shown_priority(l.job()); }>('Q', "PriorityLong", "PRIORITY"),
    count<[](L l) { return l.request().nice; }>('y', "Nice", "NICE"),
    count<[](L l) { return l.request().requeue ? 1 : 0; }>(0, "Requeue", "REQUEUE"),
    count<[](L l) { return l.job().attempt; }>(0, "RestartCnt", "RESTART_COUNT"),
    count<[](L l) { return l.job().outcome ? wait_status(l.job().outcome->exit) : 0; }>(0, "exit_code",
                                                                                        "EXIT_CODE"),
    count<[](L l) { return l.job().run ? wait_status(l.job().run->worst_step) : 0; }>(0, "DerivedEC",
                                                                                      "DERIVED_EC"),

    // When.
    instant<[](L l) { return l.job().submission->time; }>('V', "SubmitTime", "SUBMIT_TIME"),
    instant<[](L l) { return l.job().eligible; }>(0, "EligibleTime", "ELIGIBLE_TIME"),
    instant<[](L l) { return accrue_time(l.job(), l.now()); }>(0, "AccrueTime", "ACCRUE_TIME"),
    instant<[](L l) { return start_time(*l.row, l.now()); }>('S', "StartTime", "START_TIME"),
    instant<start_bound<&Window::start>>(0, "StartEarliest", "EARLIEST_START"),
    instant<start_bound<&Window::end>>(0, "StartLatest", "LATEST_START"),
    {0, "StartRange", "LIKELY_WITHIN", likely_within},
    {'e', "EndTime", "END_TIME", end, [](L l) { return instant_order(end_time(*l.row, l.now())); }},
    instant<[](L l) { return l.request().deadline; }>(0, "Deadline", "DEADLINE"),
    instant<[](L l) { return last_scheduled(l.job()); }>(0, "LastSchedEval", "LAST_SCHED_EVAL"),
    instant<preempt_time>(0, "PreemptTime", "PREEMPT_TIME"),
    duration<[](L l) { return l.job().elapsed(l.now()); }>('M', "TimeUsed", "TIME", Overflow::cut),
    duration<[](L l) { return l.job().time_limit(); }>('l', "TimeLimit", "TIME_LIMIT"),
    duration<[](L l) { return time_left(l.job(), l.now()); }>('L', "TimeLeft", "TIME_LEFT", Overflow::cut),
    duration<[](L l) { return l.request().time_min.value_or(Minutes{0}); }>(0, "MinTime", "TIME_MIN"),
    count<seconds_pending>(0, "PendingTime", "PENDING_TIME"),

    // Where.
    {'P', "Partition", "PARTITION",
     [](L l) { return l.partition != nullptr ? *l.partition : partition_text(l.job()); }},
    {'N', "NodeList", "NODELIST", [](L l) { return node_list(l.job()); },
     [](L l) { return node_order(node_list(l.job())); }},
    {'B', "BatchHost", "EXEC_HOST", executing_host, [](L l) { return node_order(executing_host(l)); }},
    {'Y', "SchedNodes", "SCHEDNODES", [](L l) { return or_null(planned_nodes(*l.row)); }},
    {'n', "ReqNodes", "REQ_NODES", [](L l) { return compress_hostlist(l.resources().required_nodes); }},
    {'x', "ExcNodes", "EXC_NODES", [](L l) { return compress_hostlist(l.resources().excluded_nodes); }},
    {'f', "Feature", "FEATURES", [](L l) { return or_null(l.resources().constraint); }},
    {0, "Prefer", "PREFER", [](L l) { return or_null(l.resources().prefer); }},
    {0, "ReqSwitch", "REQ_SWITCH", [](L l) { return std::to_string(l.resources().switches.value_or(0)); }},
    {0, "Wait4Switch", "WAIT4SWITCH",
     [](L l) { return format_short_duration(l.request().switch_wait.value_or(Seconds{0})); }},
    {'v', "Reservation", "RESERVATION", [](L l) { return or_null(l.request().reservation); }},
    {'W', "Licenses", "LICENSES", [](L l) { return or_null(l.request().licences); }},

    // How much.
    count<[](L l) { return node_count(l.job()); }>('D', "NumNodes", "NODES"),
    count<[](L l) {
      return std::max(node_count(l.job()), l.job().run ? 0 : l.resources().max_nodes.value_or(0));
    }>(0, "MaxNodes", "MAX_NODES"),
    count<[](L l) { return job_totals(l.job()).cpus; }>('C', "NumCPUs", "CPUS"),
    count<[](L l) { return job_totals(l.job()).cpus; }>(0, "MaxCPUs", "MAX_CPUS"),
    count<[](L l) { return min_cpus_per_node(l.resources()); }>('c', "MinCpus", "MIN_CPUS"),
    count<[](L l) { return job_totals(l.job()).tasks; }>(0, "NumTasks", "TASKS"),
    count<[](L l) { return l.resources().cpus_per_task.value_or(1); }>(0, "cpus-per-task", "CPUS_PER_TASK"),
    count<[](L l) { return l.resources().tasks_per_node.value_or(0); }>(0, "NTPerNode", "NTASKS_PER_NODE"),
    {0, "NTPerCore", "NTASKS_PER_CORE", [](L l) { return count_or_na(l.resources().tasks_per_core); }},
    {0, "NTPerSocket", "NTASKS_PER_SOCKET", [](L l) { return count_or_na(l.resources().tasks_per_socket); }},
    {'H', "Sockets", "SOCKETS_PER_NODE", [](L l) { return count_or_star(l.resources().sockets_per_node); }},
    {'I', "Cores", "CORES_PER_SOCKET", [](L l) { return count_or_star(l.resources().cores_per_socket); }},
    {'J', "Threads", "THREADS_PER_CORE", [](L l) { return count_or_star(l.resources().threads_per_core); }},
    {'z', "SCT", "S:C:T", sockets_cores_threads},
    {'m', "MinMemory", "MIN_MEMORY", [](L l) { return size(l, min_memory_mib(l.resources())); },
     [](L l) { return SortValue{static_cast<std::int64_t>(min_memory_mib(l.resources()))}; }},
    {'d', "MinTmpDisk", "MIN_TMP_DISK", [](L l) { return size(l, l.resources().tmp_disk_mib); },
     [](L l) { return SortValue{static_cast<std::int64_t>(l.resources().tmp_disk_mib)}; }},
    {'h', "OverSubscribe", "OVER_SUBSCRIBE", [](L l) { return oversubscribe_text(l.job()); }},
    {0, "tres-alloc", "TRES_ALLOC", allocated_tres},
    {0, "tres", "TRES_ALLOC", allocated_tres},
    {'b', "tres-per-node", "TRES_PER_NODE", gpus_per_node},
    {0, "gres", "TRES_PER_NODE", gpus_per_node},
    {0, "tres-per-job", "TRES_PER_JOB", [](L l) { return or_na(gpus_per(Per::job, l.resources())); }},
    {0, "tres-per-socket", "TRES_PER_SOCKET",
     [](L l) { return or_na(gpus_per(Per::socket, l.resources())); }},
    {0, "tres-per-task", "TRES_PER_TASK", [](L l) { return or_na(gpus_per(Per::task, l.resources())); }},
    {0, "cpus-per-tres", "CPUS_PER_TRES", [](L l) { return or_na(cpus_per_gpu_text(l.resources())); }},
    {0, "mem-per-tres", "MEM_PER_TRES", [](L l) { return or_na(memory_per_gpu_text(l.resources())); }},

    // What it runs.
    count<[](L l) { return l.request().kind == JobKind::batch ? 1 : 0; }>(0, "BatchFlag", "BATCH_FLAG"),
    {'o', "Command", "COMMAND", [](L l) { return or_null(l.request().labels.command); }},
    {'Z', "WorkDir", "WORK_DIR", [](L l) { return l.request().work_dir; }},
    {0, "STDIN", "STDIN", [](L l) { return file(l, &JobFiles::input); }},
    {0, "STDOUT", "STDOUT", [](L l) { return file(l, &JobFiles::output); }},
    {0, "STDERR", "STDERR", [](L l) { return file(l, &JobFiles::error); }},

    // Features that allot lacks, as Slurm shows a job that does not use them.
    constant('s', "SelectJobInfo", "", ""),
    constant('O', "Contiguous", "CONTIGUOUS", "0"),
    constant('X', "CoreSpec", "CORE_SPEC", "N/A"),
    constant(0, "admin_comment", "ADMIN_COMMENT", "(null)"),
    constant(0, "AssocID", "ASSOC_ID", "0"),
    constant(0, "BoardsPerNode", "BOARDS_PER_NODE", "0"),
    constant(0, "BurstBuffer", "BURST_BUFFER", "(null)"),
    constant(0, "BurstBufferState", "BURST_BUFFER_STATE", "(null)"),
    constant(0, "ClusterFeature", "CLUSTER_FEATURES", "(null)"),
    constant(0, "Container", "CONTAINER", "(null)"),
    constant(0, "DelayBoot", "DELAY_BOOT", "0:00"),
    constant(0, "HetJobID", "HET_JOB_ID", "N/A"),
    constant(0, "HetJobIDSet", "HET_JOB_ID_SET", "N/A"),
    constant(0, "HetJobOffset", "HET_JOB_OFFSET", "N/A"),
    constant(0, "MCSLabel", "MCSLABEL", "(null)"),
    constant(0, "Network", "NETWORK", "(null)"),
    constant(0, "NTPerBoard", "NTASKS_PER_BOARD", "0"),
    constant(0, "Origin", "ORIGIN", "NA"),
    constant(0, "OriginRaw", "ORIGIN_RAW", "NA"),
    constant(0, "Profile", "PROFILE", "NotSet"),
    constant(0, "Reboot", "REBOOT", "0"),
    constant(0, "ResizeTime", "RESIZE_TIME", "N/A"),
    constant(0, "SiblingsActive", "ACTIVE_SIBLINGS", "NA"),
    constant(0, "SiblingsActiveRaw", "ACTIVE_SIBLINGS_RAW", "NA"),
    constant(0, "SiblingsViable", "VIABLE_SIBLINGS", "NA"),
    constant(0, "SiblingsViableRaw", "VIALBLE_SIBLINGS_RAW", "NA"),  // Slurm's spelling
    constant(0, "SPerBoard", "SOCKETS_PER_BOARD", "0"),
    constant(0, "system_comment", "SYSTEM_COMMENT", "(null)"),
    constant(0, "tres-bind", "TRES_BIND", "N/A"),
    constant(0, "tres-freq", "TRES_FREQ", "N/A"),
});

}  // namespace

std::string JobLine::id() const {
  return task ? fmt::format("{}_{}", number(job().submission->id), *task) : job_id_text(job());
}

std::span<const JobField> job_fields() { return kFields; }

}  // namespace allot::cli::squeue
