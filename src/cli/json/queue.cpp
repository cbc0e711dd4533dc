#include "cli/json/queue.h"

#include <fmt/core.h>

#include "base/text/hostlist.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "cli/common/accounts_of_host.h"
#include "cli/json/allocation.h"
#include "cli/json/job_parts.h"
#include "cli/listing/job_facts.h"
#include "words/job_spelling.h"
#include "words/slurm_words.h"

namespace allot::cli::json {
namespace {

using Per = GpuRequest::Per;

// All of them: a program cannot read a list that is cut short, as squeue's column is.
std::string waiting_tasks(const Job& job) {
  if (!job.array || !job.array->grouped) return "";
  const std::string tasks = tasks_text({.tasks = job.array->tasks, .grouped = false});
  return job.array->throttle == 0 ? tasks : fmt::format("{}%{}", tasks, job.array->throttle);
}

void write_identity(Writer& out, const Job& job, std::string_view cluster) {
  const JobRequest& request = job.request();
  const Identity& owner = job.submission->owner;
  out.integer("job_id", number(job.id));
  out.text("name", request.name);
  amount(out, "array_job_id", array_id(job));
  amount(out, "array_task_id", array_task(job));
  amount(out, "array_max_tasks", job.array ? job.array->throttle : 0);
  out.text("array_task_string", waiting_tasks(job));
  out.text("step_id/sluid", "");
  amount(out, "step_id/job_id", number(job.id));
  unset_amounts(out, {"step_id/step_het_component"});
  out.text("step_id/step_id", "entire");
  out.text("cluster", cluster);
  out.integer("user_id", number(owner.user));
  out.text("user_name", user_name(owner.user));
  out.integer("group_id", number(owner.group));
  out.text("group_name", group_name(owner.group));
  out.text("account", request.account);
  out.text("qos", request.qos);
  out.text("wckey", request.labels.wckey);
  out.text("comment", request.labels.comment);
  out.text("allocating_node", request.labels.submit_host);
}

void write_standing(Writer& out, const Job& job) {
  const JobRequest& request = job.request();
  const std::string reason = reason_code(job);
  const auto [code, details] = cut(reason, ',');
  out.texts("job_state", queue_state_names(job));
  out.text("state_reason", code);
  out.text("state_description", details ? reason : "");
  out.text("system_comment", job.outcome ? job.outcome->failure : "");
  out.text("dependency", format_dependency(job.awaited));
  out.flag("hold", job.hold != Hold::none);
  amount(out, "priority", shown_priority(job));
  out.integer("nice", request.nice);
  out.flag("requeue", request.requeue);
  out.integer("restart_cnt", job.attempt);
  out.list("flags", [&] {
    if (request.cancel_on_failed_dependency) out.text({}, "KILL_INVALID_DEPENDENCY");
  });
  exit_code(out, "exit_code", job.outcome ? job.outcome->exit : ExitStatus{});
  exit_code(out, "derived_exit_code", job.run ? job.run->worst_step : ExitStatus{});
}

void write_times(Writer& out, const wire::QueueRow& row, Instant now) {
  const Job& job = row.job;
  const auto suspended_at = job.run ? job.run->suspended_at : std::nullopt;
  const bool preempted = job.run && job.run->preemption;
  instant(out, "submit_time", job.submission->time);
  instant(out, "eligible_time", job.eligible);
  instant(out, "accrue_time", accrue_time(job, now));
  instant(out, "last_sched_evaluation", last_scheduled(job));
  instant(out, "start_time", start_time(row, now));
  instant(out, "end_time", end_time(row, now));
  instant(out, "deadline", job.request().deadline);
  instant(out, "preemptable_time", preempted ? std::optional{job.run->start} : std::nullopt);
  instant(out, "preempt_time", preempted ? std::optional{job.run->preemption->grace.start} : std::nullopt);
  instant(out, "suspend_time", suspended_at);
  amount(out, "pre_sus_time", suspended_at ? job.elapsed(now).count() : 0);
  limit(out, "time_limit", minutes(job.time_limit()));
  amount(out, "time_minimum", minutes(job.request().time_min).value_or(0));
}

void write_places(Writer& out, const wire::QueueRow& row) {
  const Job& job = row.job;
  const JobRequest& request = job.request();
  out.text("partition", partition_text(job));
  out.text("nodes", node_list(job));
  out.text("batch_host", job.run ? job.run->placement.front().node : "");
  out.text("scheduled_nodes", planned_nodes(row));
  out.text("required_nodes", compress_hostlist(request.resources.required_nodes));
  out.text("excluded_nodes", compress_hostlist(request.resources.excluded_nodes));
  out.text("features", request.resources.constraint);
  out.text("prefer", request.resources.prefer);
  out.integer("required_switches", request.resources.switches.value_or(0));
  out.integer("maximum_switch_wait_time", request.switch_wait.value_or(Seconds{0}).count());
  out.text("resv_name", request.reservation);
}

void write_size(Writer& out, const Job& job) {
  const ResourceRequest& asked = job.request().resources;
  const Totals all = job_totals(job);
  amount(out, "node_count", node_count(job));
  amount(out, "max_nodes", job.run ? 0 : asked.max_nodes.value_or(0));
  amount(out, "cpus", all.cpus);
  amount(out, "tasks", all.tasks);
  amount(out, "cpus_per_task", asked.cpus_per_task.value_or(1));
  amount(out, "minimum_cpus_per_node", min_cpus_per_node(asked));
  amount(out, "tasks_per_node", asked.tasks_per_node.value_or(0));
  amount(out, "tasks_per_tres", asked.tasks_per_gpu.value_or(0));
  limit(out, "tasks_per_socket", asked.tasks_per_socket);
  limit(out, "tasks_per_core", asked.tasks_per_core);
  amount(out, "sockets_per_node", asked.sockets_per_node);
  amount(out, "cores_per_socket", asked.cores_per_socket);
  amount(out, "threads_per_core", asked.threads_per_core);
  amount(out, "memory_per_cpu", memory_mib_per(MemoryRequest::Per::cpu, job));
  amount(out, "memory_per_node", memory_mib_per(MemoryRequest::Per::node, job));
  amount(out, "minimum_tmp_disk_per_node", asked.tmp_disk_mib);
}

// The Slurm of this schema writes "gres/gpu:2" where the text forms have "gres:gpu:2".
std::string with_slash(std::string gres) {
  if (!gres.empty()) gres[gres.find(':')] = '/';
  return gres;
}

// "cpu=2,gres/gpu=1"
std::string tres_per_task(const ResourceRequest& asked) {
  std::vector<std::string> words;
  if (asked.cpus_per_task) words.push_back(fmt::format("cpu={}", *asked.cpus_per_task));
  if (const auto& gpus = asked.gpus; gpus && gpus->per == Per::task)
    words.push_back(fmt::format("{}={}", tres_name({Resource::Kind::gpu, gpus->model}), gpus->count));
  return join(words, ",");
}

void write_tres(Writer& out, const Job& job) {
  const JobRequest& request = job.request();
  const Totals held = job_totals(job);
  const auto text_of = [&](const Totals& all) {
    return queue_tres(all, format_size(all.memory_mib), named_resources(request, all));
  };
  out.text("tres_req_str", text_of(job.submission->asked));
  out.text("tres_alloc_str", job.run ? text_of(held) : "");
  real_amount(out, "billable_tres",
              job.run ? std::optional{static_cast<double>(held.billing.value_or(held.cpus))} : std::nullopt);
  out.text("tres_per_job", with_slash(gpus_per(Per::job, request.resources)));
  out.text("tres_per_node", with_slash(gpus_per(Per::node, request.resources)));
  out.text("tres_per_socket", with_slash(gpus_per(Per::socket, request.resources)));
  out.text("tres_per_task", tres_per_task(request.resources));
  out.text("cpus_per_tres", with_slash(cpus_per_gpu_text(request.resources)));
  out.text("memory_per_tres", with_slash(memory_per_gpu_text(request.resources)));
  out.text("licenses", request.licences);
  out.text("licenses_allocated", job.run ? request.licences : "");
}

// From sbatch's spelling: "TIME_LIMIT_90" is "TIME=90%".
std::string mail_type_name(std::string_view typed) {
  constexpr std::string_view kShareOfLimit = "TIME_LIMIT_";
  if (typed == "TIME_LIMIT") return "TIME=100%";
  if (typed.starts_with(kShareOfLimit)) return fmt::format("TIME={}%", typed.substr(kShareOfLimit.size()));
  return std::string(typed == "INVALID_DEPEND" ? "INVALID_DEPENDENCY" : typed);
}

void write_script(Writer& out, const Job& job) {
  const JobRequest& request = job.request();
  const JobLabels& labels = request.labels;
  out.flag("batch_flag", request.kind == JobKind::batch);
  out.text("command", labels.command);
  out.text("submit_line", labels.submit_line);
  out.text("current_working_directory", request.work_dir);
  job_files(out, job, "standard_input", "standard_output", "standard_error");
  out.text("mail_user", labels.mail_user.empty() ? user_name(job.user()) : labels.mail_user);
  out.list("mail_type", [&] {
    for (const std::string_view type : split(labels.mail_types, ',')) out.text({}, mail_type_name(type));
  });
}

void write_unused_features(Writer& out) {
  constexpr int kNoSpecialThreads = 32766;
  empty_texts(out,
              {"admin_comment", "batch_features", "burst_buffer", "burst_buffer_state", "cluster_features",
               "container", "container_id", "container_type", "cron", "extra", "failed_node"});
  empty_texts(out, {"federation_origin", "federation_siblings_active", "federation_siblings_viable",
                    "het_job_id_set", "mcs_label", "network", "selinux_context", "tres_bind", "tres_freq"});
  empty_lists(out, {"job_size_str", "priority_by_partition", "shared"});
  zeros(out, {"association_id", "core_spec", "memory_update_delay", "memory_update_margin", "segment_size",
              "sockets_per_board"});
  zero_amounts(out,
               {"delay_boot", "het_job_id", "het_job_offset", "max_cpus", "resize_time", "tasks_per_board"});
  unset_amounts(out, {"cpu_frequency_minimum", "cpu_frequency_maximum", "cpu_frequency_governor"});
  out.integer("thread_spec", kNoSpecialThreads);
  out.flag("contiguous", false);
  out.flag("reboot", false);
  out.texts("profile", {"NOT_SET"});
}

}  // namespace

void write_job(Writer& out, const wire::QueueRow& row, const QueueContext& context) {
  write_identity(out, row.job, context.cluster);
  write_standing(out, row.job);
  write_times(out, row, context.now);
  write_places(out, row);
  write_size(out, row.job);
  write_tres(out, row.job);
  write_allocation(out, row, context.nodes);
  write_script(out, row.job);
  write_unused_features(out);
}

void write_step(Writer& out, const Job& job, const Step& step, const QueueContext& context) {
  constexpr std::uint32_t kNoTask = 0xfffffffe;
  const Totals all = totals(step.placement);
  out.text("id", raw_step_id(job, step));
  out.text("name", step.name);
  out.integer("array/job_id", array_id(job));
  out.integer("array/task_id", array_task(job).value_or(kNoTask));
  out.text("cluster", context.cluster);
  out.text("user", user_name(job.user()));
  out.texts("state", queue_state_names(job));
  out.text("partition", partition_text(job));
  out.text("nodes", compress_hostlist(node_names(step.placement)));
  out.integer("number_cpus", all.cpus);
  out.integer("number_tasks", step.id == StepId::batch ? 1 : all.tasks);
  out.text("task/distribution", distribution(step));
  amount(out, "time/running",
         std::max<std::int64_t>(0, unix_seconds(context.now) - unix_seconds(step.start)));
  instant(out, "time/start", step.start);
  limit(out, "time/limit", minutes(step.time_limit));
  out.text("tres/allocation", accounting_tres(all, format_size(all.memory_mib), false));
  empty_texts(out, {"tres/per/cpu", "tres/per/memory", "tres/per/step", "tres/per/node", "tres/per/socket",
                    "tres/per/task", "tres/binding", "tres/frequency"});
  empty_texts(out, {"container", "container_id", "container_type", "network", "reserved_ports", "sluid",
                    "submit_line"});
  empty_texts(out, {"stdin", "stdout", "stderr", "stdin_expanded", "stdout_expanded", "stderr_expanded"});
  unset_amounts(out, {"cpu/frequency/min", "cpu/frequency/max", "cpu/frequency/governor"});
  out.text("srun/host", "");
  out.integer("srun/pid", 0);
}

}  // namespace allot::cli::json
