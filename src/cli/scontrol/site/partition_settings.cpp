#include "cli/scontrol/site/partition_settings.h"

#include <fmt/core.h>

#include <array>

#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "cli/listing/partition_facts.h"
#include "cli/scontrol/site/values.h"
#include "cli/scontrol/vocabulary.h"
#include "words/job_spelling.h"

namespace allot::cli::scontrol {
namespace {

using Text = std::string_view;

constexpr Keyword kMaxMemPerCpu{"MaxMemPerCPU", 10};
constexpr Keyword kMaxMemPerNode{"MaxMemPerNode", 10};

bool means_no_limit(Text text) {
  return equals_ignoring_case(text, "UNLIMITED") || equals_ignoring_case(text, "INFINITE");
}

template <auto kMember>
Result<> read_time(Text text, Partition& partition) {
  const auto span = parse_span(equals_ignoring_case(text, "NONE") ? "UNLIMITED" : text);
  ALLOT_TRY(span);
  partition.*kMember = *span;
  return {};
}

Result<> read_min_nodes(Text text, Partition& partition) {
  const auto count = parse_count(text);
  if (!count) return fail("give a whole number");
  partition.min_nodes = *count;
  return {};
}

Result<> read_max_nodes(Text text, Partition& partition) {
  partition.max_nodes = parse_count(text);
  if (partition.max_nodes > 0U || means_no_limit(text)) return {};
  return fail("give a whole number above 0, or UNLIMITED");
}

// 0 and UNLIMITED take the setting away.
Result<std::optional<std::uint64_t>> parse_memory(Text text) {
  const auto mib = means_no_limit(text) ? 0 : parse_u64(text);
  if (mib) return *mib == 0 ? std::nullopt : mib;
  const auto meant = parse_size_mib(text);
  return fail(meant ? fmt::format("give megabytes with no unit: {}", *meant) : "give megabytes with no unit");
}

template <auto kMember>
Result<> read_memory(Text text, Partition& partition) {
  const auto mib = parse_memory(text);
  ALLOT_TRY(mib);
  partition.*kMember = *mib;
  return {};
}

Result<> read_default_memory_per_cpu(Text text, Partition& partition) {
  const auto mib = parse_memory(text);
  ALLOT_TRY(mib);
  partition.default_memory_per_cpu_mib = mib->value_or(0);
  partition.default_memory_per_node_mib.reset();
  return {};
}

Result<> read_default_memory_per_node(Text text, Partition& partition) {
  partition.default_memory_per_cpu_mib = 0;
  return read_memory<&Partition::default_memory_per_node_mib>(text, partition);
}

template <auto kMember>
Result<> read_allowed(Text text, Partition& partition) {
  parse_list_edit(equals_ignoring_case(text, "ALL") ? "" : text).apply_to(partition.*kMember);
  return {};
}

template <auto kMember>
Result<> read_denied(Text text, Partition& partition) {
  parse_list_edit(text).apply_to(partition.*kMember);
  return {};
}

Result<> read_nodes(Text text, Partition& partition) {
  partition.all_nodes = equals_ignoring_case(text, "ALL");
  if (partition.all_nodes) return {};
  const auto edit = parse_node_edit(text);
  ALLOT_TRY(edit);
  edit->apply_to(partition.nodes);
  return {};
}

Result<> read_qos(Text text, Partition& partition) {
  partition.qos = text == "N/A" ? "" : text;
  return {};
}

Result<> read_state(Text text, Partition& partition) {
  using enum PartitionState;
  for (const PartitionState state : {up, down, drain, inactive}) {
    if (!Keyword{state_name(state), state == down || state == drain ? 2U : 1U}.matches(text)) continue;
    partition.state = state;
    return {};
  }
  return fail("Acceptable State values are UP, DOWN, DRAIN and INACTIVE");
}

Result<> read_default(Text text, Partition& partition) {
  partition.is_default = Keyword{"YES"}.matches(text);
  if (partition.is_default || Keyword{"NO"}.matches(text)) return {};
  return fail("Acceptable Default values are YES and NO");
}

template <auto... kMembers>
Result<> read_priority(Text text, Partition& partition) {
  constexpr std::uint32_t kMost = 65'533;
  const auto value = parse_u32(text);
  if (!value || *value > kMost) return fail(fmt::format("give a whole number up to {}", kMost));
  ((partition.*kMembers = *value), ...);
  return {};
}

Result<> read_preempt_mode(Text text, Partition& partition) {
  for (const PreemptMode mode : {PreemptMode::off, PreemptMode::cancel, PreemptMode::requeue}) {
    if (!equals_ignoring_case(preempt_mode_text(mode), text)) continue;
    partition.preempt_mode = mode;
    return {};
  }
  return fail("give OFF, CANCEL or REQUEUE; allot does not suspend one job for another");
}

Result<> read_grace(Text text, Partition& partition) {
  const auto seconds = parse_u32(text);
  if (!seconds) return fail("give a whole number of seconds");
  partition.grace = Seconds{*seconds};
  return {};
}

Result<> read_oversubscribe(Text text, Partition& partition) {
  partition.exclusive = Keyword{"EXCLUSIVE"}.matches(text);
  if (partition.exclusive || Keyword{"NO"}.matches(text)) return {};
  return fail("give NO or EXCLUSIVE; allot never gives one CPU to two jobs");
}

Result<> read_billing(Text text, Partition& partition) {
  auto weights = parse_billing_weights(text);
  ALLOT_TRY(weights);
  partition.billing = std::move(*weights);
  return {};
}

// Slurm words a bad value in one of these ways, by its key.
constexpr Text kBadValue = "Invalid {0} value: {1}";
constexpr Text kBadInput = "Invalid input: {2}";
constexpr Text kBadTime = "Invalid input {2}";

struct Key {
  Keyword keyword;
  Result<> (*read)(Text, Partition&);
  Text complaint = kBadValue;
};

constexpr auto kKeys = std::to_array<Key>({
    {{"AllowAccounts", 6}, read_allowed<&Partition::allow_accounts>},
    {{"AllowGroups", 6}, read_allowed<&Partition::allow_groups>},
    {{"AllowQos", 6}, read_allowed<&Partition::allow_qos>},
    {{"Default", 7}, read_default, kBadInput},
    {{"DefaultTime", 8}, read_time<&Partition::default_time>, kBadTime},
    {{"DefMemPerCPU", 10}, read_default_memory_per_cpu},
    {{"DefMemPerNode", 10}, read_default_memory_per_node},
    {{"DenyAccounts", 5}, read_denied<&Partition::deny_accounts>},
    {{"DenyQos", 5}, read_denied<&Partition::deny_qos>},
    {{"GraceTime", 5}, read_grace},
    {kMaxMemPerCpu, read_memory<&Partition::max_memory_per_cpu_mib>},
    {kMaxMemPerNode, read_memory<&Partition::max_memory_per_node_mib>},
    {{"MaxNodes", 4}, read_max_nodes, "Invalid numeric value \"{1}\" for {0}."},
    {{"MaxTime", 4}, read_time<&Partition::max_time>, kBadTime},
    {{"MinNodes", 2}, read_min_nodes, "\"{1}\" is not a valid node count"},
    {{"Nodes"}, read_nodes},
    {{"OverSubscribe", 5}, read_oversubscribe, kBadInput},
    {{"PreemptMode", 3}, read_preempt_mode, kBadInput},
    {{"Priority", 3}, read_priority<&Partition::priority, &Partition::tier>},
    {{"PriorityJobFactor", 9}, read_priority<&Partition::priority>},
    {{"PriorityTier", 9}, read_priority<&Partition::tier>},
    {{"QoS"}, read_qos},
    {{"Shared", 2}, read_oversubscribe, kBadInput},
    {kPartitionStateKey, read_state, kBadInput},
    {{"TRESBillingWeights"}, read_billing},
});

// Slurm's keys that have one value in allot.
struct FixedKey {
  Keyword keyword;
  Text value;
};

constexpr auto kFixedKeys = std::to_array<FixedKey>({
    {{"AllocNodes", 5}, "ALL"},
    {{"Alternate", 3}, "NONE"},
    {{"CpuBind", 4}, "OFF"},
    {{"DisableRootJobs", 2}, "NO"},
    {{"ExclusiveUser"}, "NO"},
    {{"Hidden"}, "NO"},
    {{"JobDefaults", 4}, "(null)"},
    {{"LLN"}, "NO"},
    {{"MaxCPUsPerNode", 4}, "UNLIMITED"},
    {{"OverTimeLimit", 5}, "NONE"},
    {{"ReqResv", 3}, "NO"},
    {{"RootOnly", 3}, "NO"},
});

Result<> apply_setting(const Setting& setting, Partition& partition) {
  if (const Key* key = find_keyword(kKeys, setting.key)) {
    const auto read = key->read(setting.value, partition);
    if (read) return {};
    return fail(fmt::format(fmt::runtime(key->complaint), key->keyword.name, printable(setting.value),
                            setting.text()) +
                '\n' + read.error().message);
  }
  const FixedKey* fixed = find_keyword(kFixedKeys, setting.key);
  if (fixed != nullptr && equals_ignoring_case(fixed->value, setting.value)) return {};
  return fail(fmt::format("Update of this parameter is not supported: {}\n{}", setting.text(),
                          fixed == nullptr ? "Request aborted"
                                           : fmt::format("every partition of allot has {}={}",
                                                         fixed->keyword.name, fixed->value)));
}

}  // namespace

Result<> apply_partition_settings(const Settings& settings, Partition& partition) {
  // Slurm has one limit on memory, so either key replaces both. Only one command can give the two together.
  for (const Setting& setting : settings) {
    if (!kMaxMemPerCpu.matches(setting.key) && !kMaxMemPerNode.matches(setting.key)) continue;
    partition.max_memory_per_cpu_mib.reset();
    partition.max_memory_per_node_mib.reset();
  }
  for (const Setting& setting : settings) ALLOT_TRY(apply_setting(setting, partition));
  return {};
}

manual::Names partition_keys() { return manual::names_of(kKeys, kNameOfKeyword); }

}  // namespace allot::cli::scontrol
