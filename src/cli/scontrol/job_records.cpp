#include "cli/scontrol/job_records.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/hostlist.h"
#include "base/text/sizes.h"
#include "base/text/times.h"
#include "cli/common/accounts_of_host.h"
#include "cli/listing/job_facts.h"
#include "jobenv/file_names.h"
#include "words/job_spelling.h"
#include "words/slurm_words.h"

namespace allot::cli::scontrol {
namespace {

using fmt::format;
using Lines = std::vector<std::string>;

std::string instant_or(std::optional<Instant> time, std::string_view otherwise) {
  return time ? format_instant(*time) : std::string(otherwise);
}

std::string duration_or(std::optional<Seconds> span, std::string_view otherwise) {
  return span ? format_duration(*span) : std::string(otherwise);
}

std::string identity_line(const Job& job) {
  std::string line = format("JobId={} ", number(job.id));
  if (job.array) {
    line += format("ArrayJobId={} ArrayTaskId={} ", number(job.submission->id), tasks_text(*job.array));
    if (job.array->throttle != 0) line += format("ArrayTaskThrottle={} ", job.array->throttle);
  }
  return line + "JobName=" + job.request().name;
}

void add_standing(Lines& lines, const Job& job, bool details) {
  const JobRequest& request = job.request();
  const Identity& owner = job.submission->owner;
  std::string reason = reason_code(job);
  std::replace(reason.begin(), reason.end(), ' ', '_');
  lines.push_back(format("UserId={}({}) GroupId={}({}) MCS_label=N/A", user_name(owner.user),
                         number(owner.user), group_name(owner.group), number(owner.group)));
  lines.push_back(format("Priority={} Nice={} Account={} QOS={}", shown_priority(job), request.nice,
                         or_null(request.account), or_null(request.qos)));
  lines.push_back(format("JobState={} Reason={} Dependency={}", long_name(queue_state(job)), reason,
                         or_null(format_dependency(job.awaited))));
  lines.push_back(format("Requeue={:d} Restarts={} BatchFlag={:d} Reboot=0 ExitCode={}", request.requeue,
                         job.attempt, request.kind == JobKind::batch,
                         exit_text(job.outcome ? job.outcome->exit : ExitStatus{})));
  if (details) lines.push_back("DerivedExitCode=" + exit_text(job.run ? job.run->worst_step : ExitStatus{}));
}

void add_times(Lines& lines, const wire::QueueRow& row, Instant now) {
  const Job& job = row.job;
  const auto suspended_at = job.run ? job.run->suspended_at : std::nullopt;
  const std::string eligible = instant_or(job.eligible, "Unknown");
  lines.push_back(format("RunTime={} TimeLimit={} TimeMin={}", format_duration(job.elapsed(now)),
                         duration_or(job.time_limit(), "UNLIMITED"),
                         duration_or(job.request().time_min, "N/A")));
  lines.push_back(format("SubmitTime={} EligibleTime={}", format_instant(job.submission->time), eligible));
  lines.push_back("AccrueTime=" + instant_or(accrue_time(job, now), "Unknown"));
  lines.push_back(format("StartTime={} EndTime={} Deadline={}", instant_or(start_time(row, now), "Unknown"),
                         instant_or(end_time(row, now), "Unknown"),
                         instant_or(job.request().deadline, "N/A")));
  if (job.run && job.run->preemption) {
    lines.push_back(format("PreemptEligibleTime={} PreemptTime={}", format_instant(job.run->start),
                           format_instant(job.run->preemption->grace.start)));
  }
  lines.push_back(format("SuspendTime={} SecsPreSuspend={} LastSchedEval={} Scheduler=Main",
                         instant_or(suspended_at, "None"), suspended_at ? job.elapsed(now).count() : 0,
                         format_instant(last_scheduled(job))));
}

void add_places(Lines& lines, const wire::QueueRow& row) {
  const Job& job = row.job;
  const JobRequest& request = job.request();
  const std::string planned = planned_nodes(row);
  lines.push_back(format("Partition={} AllocNode:Sid={}:{}", partition_text(job), request.labels.submit_host,
                         request.labels.submit_session));
  lines.push_back(format("ReqNodeList={} ExcNodeList={}",
                         or_null(compress_hostlist(request.resources.required_nodes)),
                         or_null(compress_hostlist(request.resources.excluded_nodes))));
  lines.push_back("NodeList=" + node_list(job) + (planned.empty() ? "" : " SchedNodeList=" + planned));
  if (job.run) lines.push_back("BatchHost=" + job.run->placement.front().node);
}

// Neighbours that hold the same share are on one line.
void add_shares(Lines& lines, const Placement& placement, const std::optional<GpuRequest>& asked) {
  const std::string gres = asked && !asked->model.empty() ? "gpu:" + asked->model : "gpu";
  const std::uint32_t gpus = totals(placement).gpus;
  lines.push_back(gpus == 0 ? "JOB_GRES=(null)" : format("JOB_GRES={}:{}", gres, gpus));
  const auto held = [&](const Share& share) {
    return format(
        "CPU_IDs={} Mem={} GRES={}", share.cpus.to_string(), share.memory_mib,
        share.gpus.empty() ? "" : format("{}:{}(IDX:{})", gres, share.gpus.size(), share.gpus.to_string()));
  };
  std::vector<std::string> alike;
  for (std::size_t i = 0; i < placement.size(); ++i) {
    alike.push_back(placement[i].node);
    if (i + 1 < placement.size() && held(placement[i + 1]) == held(placement[i])) continue;
    lines.push_back(format("  Nodes={} {}", compress_hostlist(alike), held(placement[i])));
    alike.clear();
  }
}

void add_resources(Lines& lines, const Job& job, bool details) {
  const ResourceRequest& asked = job.request().resources;
  const Totals all = job_totals(job);
  const bool per_cpu = asked.memory && asked.memory->per == MemoryRequest::Per::cpu;
  const std::string most_nodes = !job.run && asked.max_nodes ? format("-{}", *asked.max_nodes) : "";
  lines.push_back(format("NumNodes={}{} NumCPUs={} NumTasks={} CPUs/Task={} ReqB:S:C:T=0:0:{}:{}",
                         node_count(job), most_nodes, all.cpus, all.tasks, asked.cpus_per_task.value_or(1),
                         count_or_star(asked.cores_per_socket), count_or_star(asked.threads_per_core)));
  lines.push_back("TRES=" +
                  queue_tres(all, format_size(all.memory_mib), named_resources(job.request(), all)));
  lines.push_back(format("Socks/Node={} NtasksPerN:B:S:C={}:0:{}:{} CoreSpec=*",
                         count_or_star(asked.sockets_per_node), asked.tasks_per_node.value_or(0),
                         count_or_star(asked.tasks_per_socket), count_or_star(asked.tasks_per_core)));
  if (details && job.run) add_shares(lines, job.run->placement, asked.gpus);
  lines.push_back(format("MinCPUsNode={} MinMemory{}={} MinTmpDiskNode={}", min_cpus_per_node(asked),
                         per_cpu ? "CPU" : "Node", format_size(min_memory_mib(asked)),
                         format_size(asked.tmp_disk_mib)));
  lines.push_back(format("Features={} DelayBoot=00:00:00", or_null(asked.constraint)));
  if (!asked.prefer.empty()) lines.push_back("Prefer=" + asked.prefer);
  if (!job.request().reservation.empty()) lines.push_back("Reservation=" + job.request().reservation);
  lines.push_back(format("OverSubscribe={} Contiguous=0 Licenses={} Network=(null)", oversubscribe_text(job),
                         or_null(job.request().licences)));
}

// What has to happen before the job can leave nodes that have stopped responding.
std::string what_is_awaited(const Run& run) {
  return format(
      "no word from {0}, where the job may still run; awaiting the node's return, {1}or `scontrol "
      "update NodeName={0} State=DOWN` from an administrator who knows that it is off",
      compress_hostlist(run.lost_nodes), run.fencing ? "the site's fence command, " : "");
}

void add_script(Lines& lines, const Job& job) {
  const JobRequest& request = job.request();
  lines.push_back("Command=" + or_null(request.labels.command));
  lines.push_back("WorkDir=" + request.work_dir);
  if (job.run && !job.run->lost_nodes.empty()) {
    lines.push_back("SystemComment=" + what_is_awaited(*job.run) + ' ');
  } else if (job.outcome && !job.outcome->failure.empty()) {
    lines.push_back("SystemComment=" + job.outcome->failure + ' ');
  }
  if (!request.labels.comment.empty()) lines.push_back("Comment=" + request.labels.comment + ' ');
  if (request.kind != JobKind::batch) return;
  const JobFiles files = jobenv::batch_files(job, user_name(job.user()));
  lines.insert(lines.end(), {"StdErr=" + files.error, "StdIn=" + files.input, "StdOut=" + files.output});
}

void add_extras(Lines& lines, const Job& job) {
  const ResourceRequest& asked = job.request().resources;
  const auto add = [&](const std::string& key, const std::string& value) {
    if (!value.empty()) lines.push_back(key + '=' + value);
  };
  if (const auto wait = job.request().switch_wait; asked.switches && wait)
    add("Switches", format("{}@{}", *asked.switches, format_duration(*wait)));
  lines.emplace_back("Power=");
  add("CpusPerTres", cpus_per_gpu_text(asked));
  add("MemPerTres", memory_per_gpu_text(asked));
  add("TresPerJob", gpus_per(GpuRequest::Per::job, asked));
  add("TresPerNode", gpus_per(GpuRequest::Per::node, asked));
  add("TresPerSocket", gpus_per(GpuRequest::Per::socket, asked));
  add("TresPerTask", gpus_per(GpuRequest::Per::task, asked));
  const JobLabels& labels = job.request().labels;
  if (labels.mail_types.empty()) return;
  lines.push_back(format("MailUser={} MailType={}",
                         labels.mail_user.empty() ? user_name(job.user()) : labels.mail_user,
                         labels.mail_types));
}

}  // namespace

Lines job_record(const wire::QueueRow& row, Instant now, bool details) {
  Lines lines{identity_line(row.job)};
  add_standing(lines, row.job, details);
  add_times(lines, row, now);
  add_places(lines, row);
  add_resources(lines, row.job, details);
  add_script(lines, row.job);
  add_extras(lines, row.job);
  lines.emplace_back();  // Slurm's record ends in an empty line
  return lines;
}

Lines step_record(const Job& job, const Step& step) {
  const Totals all = totals(step.placement);
  std::string tres = format("cpu={}", all.cpus);
  if (all.memory_mib != 0) tres += ",mem=" + format_size(all.memory_mib);
  return {format("StepId={} UserId={} StartTime={} TimeLimit={}", step_id_text(job, step.id),
                 number(job.user()), format_instant(step.start), duration_or(step.time_limit, "UNLIMITED")),
          format("State={} Partition={} NodeList={}", long_name(queue_state(job)), partition_text(job),
                 compress_hostlist(node_names(step.placement))),
          format("Nodes={} CPUs={} Tasks={} Name={} Network=(null)", all.nodes, all.cpus,
                 step.id == StepId::batch ? 1 : all.tasks, step.name),
          format("TRES={},node={}", tres, all.nodes),
          "ResvPorts=(null)",
          "CPUFreqReq=Default",
          "SrunHost:Pid=(null):0"};
}

}  // namespace allot::cli::scontrol
