#include "cli/scontrol/job_settings.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/common/filters.h"
#include "cli/scontrol/vocabulary.h"
#include "words/job_spelling.h"

namespace allot::cli::scontrol {
namespace {

using change::Update;

// A reader's Error says what is wrong with the text.
struct Value {
  std::string_view text;
  Instant now;
};

template <auto kMember>
Result<> read_text(Value value, Update& update) {
  update.*kMember = std::string(value.text);
  return {};
}

template <auto kMember>
Result<> read_number(Value value, Update& update) {
  update.*kMember = parse_u32(value.text);
  return update.*kMember ? Result<>{} : fail("give a whole number");
}

template <auto kMember>
Result<> read_count(Value value, Update& update) {
  update.*kMember = parse_count(value.text);
  return update.*kMember > 0U ? Result<>{} : fail("give a whole number above 0");
}

template <auto kMember>
Result<> read_instant(Value value, Update& update) {
  const auto time = parse_instant(value.text, value.now, Lean::future);
  ALLOT_TRY(time);
  update.*kMember = *time;
  return {};
}

template <MemoryRequest::Per kUnit>
Result<> read_memory(Value value, Update& update) {
  if (const auto mib = parse_u64(value.text)) {
    update.memory = MemoryRequest{kUnit, *mib};
    return {};
  }
  const auto meant = parse_size_mib(value.text);
  return fail(meant ? fmt::format("give megabytes with no unit: {}", *meant) : "give megabytes with no unit");
}

Result<> read_time_limit(Value value, Update& update) {
  using How = change::TimeLimit::How;
  How how = How::set;
  if (value.text.starts_with('+') || value.text.starts_with('-')) {
    how = value.text.front() == '+' ? How::add : How::subtract;
    value.text.remove_prefix(1);
  }
  const auto amount = parse_time_limit(value.text);
  ALLOT_TRY(amount);
  // "0" reads as no limit, which "+0" does not mean.
  if (how != How::set && !*amount)
    return fail("give the time to add or take away, such as +30 for 30 minutes");
  update.time_limit = change::TimeLimit{how, *amount};
  return {};
}

Result<> read_time_min(Value value, Update& update) {
  const auto amount = parse_time_limit(value.text);
  ALLOT_TRY(amount);
  update.time_min = *amount;
  return *amount ? Result<>{} : fail("give a time above 0");
}

Result<> read_nodes(Value value, Update& update) {
  const auto count = parse_node_count(value.text);
  ALLOT_TRY(count);
  update.min_nodes = count->min;
  update.max_nodes = count->max;
  return {};
}

Result<> read_nice(Value value, Update& update) {
  const auto nice = parse_i64(value.text);
  if (!nice || !std::in_range<std::int32_t>(*nice)) return fail("give a whole number");
  update.nice = static_cast<std::int32_t>(*nice);
  return {};
}

Result<> read_requeue(Value value, Update& update) {
  if (value.text != "0" && value.text != "1") return fail("give 0 or 1");
  update.requeue = value.text == "1";
  return {};
}

Result<> read_dependency(Value value, Update& update) {
  auto dependency = parse_dependency(value.text);
  ALLOT_TRY(dependency);
  update.dependency = std::move(*dependency);
  return {};
}

Result<> read_partitions(Value value, Update& update) {
  update.partitions = comma_list(value.text);
  return update.partitions.empty() ? fail("name a partition") : Result<>{};
}

Result<> read_mail_types(Value value, Update& update) {
  auto types = parse_mail_types(value.text);
  ALLOT_TRY(types);
  update.mail_types = std::move(*types);
  return {};
}

Result<> read_gres(Value value, Update& update) {
  auto gpus = parse_gres(value.text);
  ALLOT_TRY(gpus);
  update.gpus = std::move(*gpus);
  return {};
}

struct Key {
  Keyword keyword;
  Result<> (*read)(Value, Update&);
};

constexpr auto kKeys = std::to_array<Key>({
    {{"Account"}, read_text<&Update::account>},
    {{"ArrayTaskThrottle", 10}, read_number<&Update::array_throttle>},
    {{"Comment", 3}, read_text<&Update::comment>},
    {{"CPUsPerTask", 6}, read_count<&Update::cpus_per_task>},
    {{"Deadline", 3}, read_instant<&Update::deadline>},
    {{"Dependency"}, read_dependency},
    {{"EligibleTime", 2}, read_instant<&Update::begin>},
    {{"ExcNodeList", 3}, read_text<&Update::excluded_nodes>},
    {{"Features"}, read_text<&Update::constraint>},
    {{"Gres", 4}, read_gres},
    {{"JobName", 4}, read_text<&Update::name>},
    {{"Licenses"}, read_text<&Update::licences>},
    {{"MailType", 5}, read_mail_types},
    {{"MailUser", 5}, read_text<&Update::mail_user>},
    {{"MinCPUsNode", 4}, read_count<&Update::min_cpus_per_node>},
    {{"MinMemoryCPU", 10}, read_memory<MemoryRequest::Per::cpu>},
    {{"MinMemoryNode", 10}, read_memory<MemoryRequest::Per::node>},
    {{"Name", 2}, read_text<&Update::name>},
    {{"Nice", 2}, read_nice},
    {{"NumCPUs", 4}, read_count<&Update::cpus>},
    {{"NumNodes", 4}, read_nodes},
    {{"NumTasks", 4}, read_count<&Update::tasks>},
    {{"Partition", 2}, read_partitions},
    {{"Prefer", 3}, read_text<&Update::prefer>},
    {{"Priority", 2}, read_number<&Update::priority>},
    {{"QOS", 2}, read_text<&Update::qos>},
    {{"ReqNodeList", 8}, read_text<&Update::required_nodes>},
    {{"ReqNodes", 8}, read_nodes},
    {{"ReqProcs", 4}, read_count<&Update::tasks>},
    {{"Requeue", 4}, read_requeue},
    {{"ReservationName", 3}, read_text<&Update::reservation>},
    {{"StartTime", 3}, read_instant<&Update::begin>},
    {{"StdErr", 4}, read_text<&Update::error>},
    {{"StdOut", 4}, read_text<&Update::output>},
    {{"TasksPerNode", 2}, read_count<&Update::tasks_per_node>},
    {{"TimeLimit", 5}, read_time_limit},
    {{"TimeMin", 5}, read_time_min},
    {{"WCKey", 2}, read_text<&Update::wckey>},
    {{"WorkDir", 2}, read_text<&Update::work_dir>},
});

}  // namespace

Result<bool> apply_job_setting(const Setting& setting, Instant now, Update& update) {
  const Key* key = find_keyword(kKeys, setting.key);
  if (key == nullptr) return false;
  const auto read = key->read({setting.value, now}, update);
  if (read) return true;
  // Slurm repeats every value but a time limit.
  const std::string shown = key->read == read_time_limit ? "" : ": " + printable(setting.value);
  return fail(fmt::format("Invalid {} value{}\n{}", key->keyword.name, shown, read.error().message));
}

manual::Names job_keys() { return manual::names_of(kKeys, kNameOfKeyword); }

}  // namespace allot::cli::scontrol
