#include "cli/sacct/fields.h"

#include <array>

#include "base/text/hostlist.h"
#include "base/text/times.h"
#include "cli/common/accounts_of_host.h"
#include "cli/json/job_parts.h"

namespace allot::cli::sacct {
namespace {

using accounting::cpu_time_text;
using accounting::Overflow;
using std::to_string;

template <std::string (*kValue)(const Job&)>
std::string of_job(const Row& row) {
  return row.step == nullptr ? kValue(*row.job) : "";
}

template <std::string (*kValue)(const Row&)>
std::string job_only(const Row& row) {
  return row.step == nullptr ? kValue(row) : "";
}

std::string nothing(const Row& /*row*/) { return ""; }
std::string zero(const Row& /*row*/) { return "0"; }

// Names

std::string job_id(const Row& row) {
  return row.step != nullptr ? step_id_text(*row.job, row.step->id) : job_id_text(*row.job);
}

std::string raw_id(const Row& row) {
  return to_string(number(row.job->id)) + (row.step != nullptr ? '.' + step_text(row.step->id) : "");
}

std::string name(const Row& row) { return row.step != nullptr ? row.step->name : row.job->request().name; }
std::string account(const Row& row) { return to_lower(row.job->request().account); }
std::string uid(const Job& job) { return to_string(number(job.user())); }
std::string user(const Job& job) { return user_name(job.user()); }
std::string gid(const Job& job) { return to_string(number(job.submission->owner.group)); }
std::string group(const Job& job) { return group_name(job.submission->owner.group); }
std::string failure(const Job& job) { return job.outcome ? job.outcome->failure : ""; }
std::string comment(const Job& job) { return job.request().labels.comment; }
std::string modules(const Job& job) { return job.run ? join(job.run->modules, ",") : ""; }
std::string wckey(const Job& job) { return job.request().labels.wckey; }
std::string submit_line(const Job& job) { return job.request().labels.submit_line; }
std::string work_dir(const Job& job) { return job.request().work_dir; }
std::string reservation(const Job& job) { return job.request().reservation; }
std::string constraints(const Job& job) { return job.request().resources.constraint; }
std::string qos(const Job& job) { return to_lower(job.request().qos); }
std::string qos_id(const Job& job) { return qos(job) == "normal" ? "1" : "0"; }
std::string priority(const Job& job) { return to_string(job.hold == Hold::none ? job.priority : 0); }

// Outcome

std::string state(const Row& row) {
  std::string text(long_name(slurm_state(row.state)));
  const auto& outcome = row.job->outcome;
  if (row.step == nullptr && row.state == JobState::cancelled && outcome && outcome->stopped_by) {
    text += " by " + to_string(number(*outcome->stopped_by));
  }
  return text;
}

std::string derived_exit(const Job& job) { return exit_text(derived_exit_of(job)); }

// Resources

std::string memory(std::uint64_t mib, const Row& row) {
  return amount_text(static_cast<double>(mib), accounting::Unit::mib, row.units);
}

const Totals& asked(const Row& row) { return row.step != nullptr ? row.size : row.job->submission->asked; }
std::string cpus(const Row& row) { return to_string(row.size.cpus); }
std::string asked_memory(const Row& row) { return memory(asked(row).memory_mib, row); }
std::string asked_tres(const Row& row) {
  return accounting_tres(asked(row), asked_memory(row), true,
                         named_resources(row.job->request(), asked(row)));
}

std::string held_tres(const Row& row) {
  if (!row.job->run) return "";
  return accounting_tres(row.size, memory(row.size.memory_mib, row), row.step == nullptr,
                         named_resources_of(row));
}

std::string node_list(const Row& row) {
  if (!row.job->run) return "None assigned";
  return compress_hostlist(node_names(row.step != nullptr ? row.step->placement : row.job->run->placement));
}

std::string layout(const Row& row) {
  return std::string(row.step != nullptr ? json::distribution(*row.step) : "");
}

// Times

std::string date(std::optional<Instant> time) { return time ? format_instant(*time) : "Unknown"; }
std::string start(const Row& row) { return !row.start && row.end ? "None" : date(row.start); }
std::string submit(const Row& row) {
  return date(row.step != nullptr ? row.start : row.job->submission->time);
}
std::string eligible(const Row& row) { return date(row.step != nullptr ? row.start : row.job->eligible); }
std::string waited(const Row& row) { return format_duration(row.waited); }
std::string cpu_waited(const Row& row) { return format_duration(row.waited * asked(row).cpus); }
std::string raw_cpu_waited(const Row& row) { return to_string(row.waited.count() * asked(row).cpus); }
std::string no_limit(const Job& job) { return job.run ? "UNLIMITED" : "Partition_Limit"; }

std::string time_limit(const Job& job) {
  return job.time_limit() ? format_duration(*job.time_limit()) : no_limit(job);
}

std::string raw_time_limit(const Job& job) {
  return job.time_limit() ? to_string(job.time_limit()->count()) : no_limit(job);
}

using enum Overflow;

constexpr auto kFields = std::to_array<accounting::FieldSpec<Row>>({
    {{"Account", 10}, account},
    {{"AdminComment", 15}, nothing},
    {{"AllocCPUS", 10, kept}, cpus},
    {{"AllocNodes", 10}, [](const Row& row) { return to_string(row.job->run ? row.size.nodes : 0); }},
    {{"AllocTRES", 10}, held_tres},
    {{"AssocID", 7}, zero},
    {{"BlockID", 16}, nothing},
    {{"Cluster", 10}, [](const Row& row) { return std::string(row.cluster); }},
    {{"Comment", 14}, of_job<comment>},
    {{"Constraints", 19}, of_job<constraints>},
    {{"Container", 19}, nothing},
    {{"CPUTime", 10, kept}, [](const Row& row) { return format_duration(row.elapsed * row.size.cpus); }},
    {{"CPUTimeRAW", 10, kept}, [](const Row& row) { return to_string(row.elapsed.count() * row.size.cpus); }},
    {{"DBIndex", -10, kept}, [](const Row& row) { return to_string(number(row.job->id)); }},
    {{"DerivedExitCode", 15}, of_job<derived_exit>},
    {{"Elapsed", 10, kept}, [](const Row& row) { return format_duration(row.elapsed); }},
    {{"ElapsedRaw", 10, kept}, [](const Row& row) { return to_string(row.elapsed.count()); }},
    {{"Eligible", 19, cut}, eligible},
    {{"End", 19, cut}, [](const Row& row) { return date(row.end); }},
    {{"ExitCode", 8}, [](const Row& row) { return exit_text(row.exit); }},
    {{"Flags", 19}, nothing},
    {{"GID", 6, kept}, of_job<gid>},
    {{"Group", 9}, of_job<group>},
    {{"JobID", -12}, job_id},
    {{"JobIDRaw", -12}, raw_id},
    {{"JobName", 10}, name},
    {{"Layout", 9}, layout},
    {{"McsLabel", 12}, nothing},
    {{"NCPUS", 10, kept}, cpus},
    {{"NNodes", 8}, [](const Row& row) { return to_string(row.size.nodes); }},
    {{"NodeList", 15}, node_list},
    {{"Partition", 10}, of_job<partition_text>},
    {{"Priority", 10, kept}, of_job<priority>},
    {{"QOS", 10}, of_job<qos>},
    {{"QOSRAW", 6, kept}, of_job<qos_id>},
    {{"Reason", 22}, of_job<blocking_reason>},
    {{"ReqCPUS", 8, kept}, [](const Row& row) { return to_string(asked(row).cpus); }},
    {{"ReqMem", 10}, job_only<asked_memory>},
    {{"ReqNodes", 8}, [](const Row& row) { return to_string(asked(row).nodes); }},
    {{"ReqTRES", 10}, job_only<asked_tres>},
    {{"Reservation", 20}, of_job<reservation>},
    {{"ReservationId", 8}, nothing},
    {{"Reserved", 10, kept}, job_only<waited>},
    {{"ResvCPU", 10, kept}, job_only<cpu_waited>},
    {{"ResvCPURAW", 10, kept}, job_only<raw_cpu_waited>},
    {{"Start", 19, cut}, start},
    {{"State", 10}, state},
    {{"Submit", 19, cut}, submit},
    {{"SubmitLine", 20}, of_job<submit_line>},
    {{"Suspended", 10, kept}, [](const Row& row) { return format_duration(row.suspended); }},
    {{"SystemComment", 15}, of_job<failure>},
    {{"SystemCPU", 10}, [](const Row& row) { return cpu_time_text(row.cpu.system_cpu); }},
    {{"Timelimit", 10}, of_job<time_limit>},
    {{"TimelimitRaw", 10}, of_job<raw_time_limit>},
    {{"TotalCPU", 10}, [](const Row& row) { return cpu_time_text(row.cpu.user_cpu + row.cpu.system_cpu); }},
    {{"UID", 6, kept}, of_job<uid>},
    {{"User", 9}, of_job<user>},
    {{"UserCPU", 10}, [](const Row& row) { return cpu_time_text(row.cpu.user_cpu); }},
    {{"WCKey", 10}, of_job<wckey>},
    {{"WCKeyID", 10}, job_only<zero>},
    {{"WorkDir", 20}, of_job<work_dir>},
});

}  // namespace

Fields all_fields() { return accounting::with_usage_fields<Row>(kFields); }

Result<Fields> fields_named(const Words& format) {
  const auto given = accounting::parse_format(format);
  ALLOT_TRY(given);
  Fields known = all_fields();
  std::vector<accounting::FormatItem> items;
  for (const auto& item : *given) {
    if (starts_with_ignoring_case("ALL", item.name)) {
      for (const auto& field : known) items.push_back({std::string(field.column.title), item.width});
    } else {
      items.push_back(item);
    }
  }
  // Slurm has no such field, so ALL leaves it out, and an abbreviation means Slurm's first.
  known.push_back({{"Modules", 40}, of_job<modules>});
  return choose_fields(known, items);
}

}  // namespace allot::cli::sacct
