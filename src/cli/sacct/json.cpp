#include "cli/sacct/json.h"

#include "base/text/hostlist.h"
#include "cli/common/accounts_of_host.h"
#include "cli/json/job_parts.h"

namespace allot::cli::sacct {
namespace {

using json::Writer;

// Tasks 1 to 5 are "0x3E".
std::string task_mask(const IndexSet& tasks) {
  if (tasks.empty()) return "";
  std::vector<std::uint8_t> digits(tasks.back() / 4 + 1);
  for (const std::uint32_t task : tasks.values()) digits[digits.size() - 1 - task / 4] |= 1U << (task % 4);
  std::string mask = "0x";
  for (const std::uint8_t digit : digits) mask += "0123456789ABCDEF"[digit];
  return mask;
}

// The members of "time" that jobs and steps share.
void write_durations(Writer& out, const Row& row) {
  const auto write_cpu_time = [&](json::Key key, std::chrono::microseconds time) {
    out.object(key, [&] {
      out.integer("seconds", time / Seconds{1});
      out.integer("microseconds", (time % Seconds{1}).count());
    });
  };
  out.integer("elapsed", row.elapsed.count());
  out.integer("suspended", row.suspended.count());
  write_cpu_time("user", row.cpu.user_cpu);
  write_cpu_time("system", row.cpu.system_cpu);
  write_cpu_time("total", row.cpu.user_cpu + row.cpu.system_cpu);
}

void write_step(Writer& out, const Row& row, const TresIds& ids) {
  const Step& step = *row.step;
  const std::vector<std::string> nodes = node_names(step.placement);
  out.text("step/id", json::raw_step_id(*row.job, step));
  out.text("step/name", step.name);
  json::empty_texts(out, {"step/stdin", "step/stdout", "step/stderr", "step/stdin_expanded",
                          "step/stdout_expanded", "step/stderr_expanded"});
  out.texts("state", json::state_names(row.state));
  json::exit_code(out, "exit_code", row.exit);
  out.object("time", [&] {
    json::instant(out, "start", row.start);
    json::instant(out, "end", row.end);
    json::limit(out, "limit", json::minutes(step.time_limit));
    write_durations(out, row);
  });
  out.integer("nodes/count", nodes.size());
  out.text("nodes/range", compress_hostlist(nodes));
  out.texts("nodes/list", nodes);
  out.integer("tasks/count", std::max(1U, row.size.tasks));
  out.text("task/distribution", json::distribution(step));
  out.object("tres", [&] {
    out.list("allocated", [&] { write_tres(out, row.size, false, named_resources_of(row), ids); });
    write_usage(out, row, ids);
  });
  json::empty_texts(out, {"kill_request_user", "submit_line"});
  json::unset_amounts(out, {"CPU/requested_frequency/min", "CPU/requested_frequency/max"});
  out.text("CPU/governor", "Unknown");
  json::zeros(out, {"statistics/CPU/actual_frequency"});
  json::zero_amounts(out, {"statistics/energy/consumed"});
}

void write_identity(Writer& out, const Row& row) {
  const Job& job = *row.job;
  const JobRequest& request = job.request();
  const bool is_group = job.array && job.array->grouped;
  out.integer("job_id", number(job.id));
  out.text("name", request.name);
  out.integer("array/job_id", json::array_id(job));
  json::amount(out, "array/task_id", json::array_task(job));
  out.text("array/task", is_group ? task_mask(job.array->tasks) : "");
  out.integer("array/limits/max/running/tasks", is_group ? job.array->throttle : 0);
  out.text("cluster", row.cluster);
  out.text("user", user_name(job.user()));
  out.text("group", group_name(job.submission->owner.group));
  out.text("account", to_lower(request.account));
  out.text("qos", to_lower(request.qos));
  out.text("association/account", to_lower(request.account));
  out.text("association/cluster", row.cluster);
  out.text("association/user", user_name(job.user()));
  out.text("association/partition", "");
  out.integer("association/id", 0);
  out.text("wckey/wckey", request.labels.wckey);
  json::empty_lists(out, {"wckey/flags"});
}

void write_standing(Writer& out, const Row& row) {
  const Job& job = *row.job;
  const auto& outcome = job.outcome;
  const bool was_cancelled = row.state == JobState::cancelled && outcome && outcome->stopped_by;
  out.texts("state/current", json::state_names(row.state));
  out.text("state/reason", blocking_reason(job));
  json::exit_code(out, "exit_code", row.exit);
  json::exit_code(out, "derived_exit_code", derived_exit_of(job));
  out.text("kill_request_user", was_cancelled ? user_name(*outcome->stopped_by) : "");
  out.flag("hold", job.hold != Hold::none);
  json::amount(out, "priority", job.hold == Hold::none ? job.priority : 0);
  out.integer("restart_cnt", job.attempt);
  out.text("comment/job", job.request().labels.comment);
  out.text("comment/system", outcome ? outcome->failure : "");
  out.text("comment/administrator", "");
}

void write_times(Writer& out, const Row& row) {
  const Job& job = *row.job;
  out.integer("submission", unix_seconds(job.submission->time));
  out.integer("eligible", json::seconds_or_zero(job.eligible));
  out.integer("start", json::seconds_or_zero(row.start));
  out.integer("end", json::seconds_or_zero(row.end));
  json::amount(out, "planned", row.waited.count());
  // Until it starts, a job with no limit of its own may still get its partition's.
  (job.run ? json::limit : json::amount)(out, "limit", json::minutes(job.time_limit()));
  write_durations(out, row);
}

void write_resources(Writer& out, const Row& row, const TresIds& ids) {
  const Job& job = *row.job;
  const JobRequest& request = job.request();
  const Totals& asked = job.submission->asked;
  out.text("partition", partition_text(job));
  out.text("nodes", job.run ? compress_hostlist(node_names(job.run->placement)) : "None assigned");
  out.integer("allocation_nodes", job.run ? row.size.nodes : 0);
  out.integer("required/CPUs", asked.cpus);
  json::amount(out, "required/memory_per_cpu", json::memory_mib_per(MemoryRequest::Per::cpu, job));
  json::amount(out, "required/memory_per_node", json::memory_mib_per(MemoryRequest::Per::node, job));
  out.list("tres/requested", [&] { write_tres(out, asked, true, named_resources(request, asked), ids); });
  out.list("tres/allocated", [&] {
    if (job.run) write_tres(out, row.size, true, named_resources_of(row), ids);
  });
  out.text("constraints", request.resources.constraint);
  out.text("exclusive", request.resources.exclusive ? "NODE" : "NO");
  out.text("licenses", request.licences);
  out.text("reservation/name", request.reservation);
  out.text("reservation/requested", request.reservation);
  out.integer("reservation/id", 0);
}

void write_unused_features(Writer& out) {
  json::empty_texts(out, {"block", "container", "extra", "failed_node", "mcs/label", "original_sluid",
                          "qosreq", "sluid", "used_gres"});
  json::empty_lists(out, {"flags"});
  json::zeros(out, {"segment_size", "het/job_id"});
  json::unset_amounts(out, {"het/job_offset"});
  out.text("oversubscribe", "NO");
}

}  // namespace

void write_job(Writer& out, const HistoryRow& history, const JsonContext& context) {
  const Job& job = history.job;
  const Row row = job_row(history, context.listing);
  const auto script = context.scripts.find(job.submission->id);
  write_identity(out, row);
  write_standing(out, row);
  out.object("time", [&] { write_times(out, row); });
  write_resources(out, row, context.ids);
  out.text("submit_line", job.request().labels.submit_line);
  out.text("script", script != context.scripts.end() ? std::string_view{script->second} : "");
  out.text("working_directory", job.request().work_dir);
  json::job_files(out, job, "stdin", "stdout", "stderr");
  write_unused_features(out);
  out.list("steps", [&] {
    for (const Step& step : history.steps) {
      if (!job.run || !context.selection->shows_step(job, step)) continue;
      out.object({}, [&] { write_step(out, step_row(job, step, context.listing), context.ids); });
    }
  });
}

}  // namespace allot::cli::sacct
