#include "cli/sinfo/fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text/hostlist.h"
#include "base/text/times.h"
#include "base/version.h"
#include "cli/common/accounts_of_host.h"
#include "cli/listing/job_facts.h"
#include "cli/listing/partition_facts.h"
#include "cli/sinfo/sums.h"

namespace allot::cli::sinfo {
namespace {

using G = const NodeGroup&;
using V = const NodeView&;
using std::to_string;

std::string least_and_more(Range range) {
  return to_string(range.least) + (range.most > range.least ? "+" : "");
}

template <auto kAmount>
SortValue by_least(G group) {
  return {static_cast<std::int64_t>(range_of(group, kAmount).least)};
}

// A size of the hardware.
template <auto kMember>
constexpr NodeField size(char letter, std::string_view word, std::string_view heading) {
  return {{letter, word, heading, [](G g) { return least_and_more(range_of(g, of_node<kMember>)); },
           by_least<of_node<kMember>>},
          Differences::split_if_exact};
}

// Something that all nodes of a line share. `none` is for a line with no nodes.
std::string shared(G group, std::string_view none, std::string (*text)(V)) {
  return group.nodes.empty() ? std::string(none) : text(group.nodes.front());
}

constexpr NodeField constant(char letter, std::string_view word, std::string_view heading,
                             std::string_view text) {
  return {{.letter = letter, .word = word, .heading = heading, .constant = text}};
}

std::string number_text(std::uint64_t amount) { return to_string(amount); }

template <auto kMeasure, auto kText = number_text>
constexpr NodeField measured(char letter, std::string_view word, std::string_view heading) {
  const auto text = [](G group) -> std::string {
    if (!is_measured(group, kMeasure)) return "N/A";
    const auto [least, most] = range_of(group, as_measured<kMeasure>);
    return least == most ? kText(least) : kText(least) + '-' + kText(most);
  };
  return {{letter, word, heading, text, by_least<as_measured<kMeasure>>}, Differences::split_if_exact};
}

std::string sockets_cores_threads(G g) {
  return fmt::format("{}:{}:{}", least_and_more(range_of(g, of_node<&Node::sockets>)),
                     least_and_more(range_of(g, of_node<&Node::cores_per_socket>)),
                     least_and_more(range_of(g, of_node<&Node::threads_per_core>)));
}

std::string names(G group) {
  std::vector<std::string> list;
  list.reserve(group.nodes.size());
  for (V view : group.nodes) list.push_back(view.node->name);
  std::sort(list.begin(), list.end(), host_before);
  return compress_hostlist(list);
}

SortValue by_names(G g) { return node_order(names(g)); }
// In Slurm's order: by its flags, of which the first counts most, and then by its condition.
SortValue by_condition(G g) {
  if (g.nodes.empty()) return {-1};
  V view = g.nodes.front();
  const NodeStatus& status = view.status();
  std::int64_t flags = 0;
  for (const bool is_set :
       {status.off_wanted, view.is_rebooting(), status.power == Power::going_off, view.awaits_reboot(),
        view.maintenance, status.power == Power::coming_on, status.power == Power::off, view.is_silent(),
        view.condition() >= NodeCondition::drained, view.reserved})
    flags = 2 * flags + (is_set ? 1 : 0);
  return {10 * flags + number(view.condition())};
}
SortValue by_default_time(G g) { return {g.partition->default_time.value_or(Minutes::max()).count()}; }
SortValue by_job_size(G g) { return {g.partition->max_nodes.value_or(UINT32_MAX)}; }
SortValue by_availability(G g) {
  constexpr std::array kRanks{3, 1, 2, 0};  // by PartitionState: Slurm has inactive, down, drain, up
  return {kRanks.at(number(g.partition->state))};
}
SortValue by_time_limit(G g) { return {g.partition->max_time.value_or(Minutes::max()).count()}; }

std::string marked_partition(G g) { return g.partition->name + (g.is_default ? "*" : ""); }
std::string time_limit(G g) {
  return g.partition->max_time ? format_short_duration(*g.partition->max_time) : "infinite";
}
std::string default_time(G g) {
  return g.partition->default_time ? format_short_duration(*g.partition->default_time) : "n/a";
}
std::string job_size(G g) {
  const std::uint32_t least = std::max(g.partition->min_nodes, 1U);
  const auto most = g.partition->max_nodes;
  return to_string(least) + (most == least ? "" : '-' + (most ? to_string(*most) : "infinite"));
}
std::string groups(G g) {
  return g.partition->allow_groups.empty() ? "all" : join(g.partition->allow_groups, ",");
}

template <auto kMember>
constexpr NodeField partition_number(char letter, std::string_view word, std::string_view heading) {
  return {{letter, word, heading, [](G g) { return to_string(g.partition->*kMember); },
           [](G g) { return SortValue{g.partition->*kMember}; }}};
}

std::string features(G g) {
  return shared(g, "(null)", [](V v) { return or_null(join(v.node->features, ",")); });
}
std::string gres_used(V v) { return or_null(gres_used_text(v)); }
std::string comment(V v) { return or_null(v.node->description); }
std::string extra(V v) { return or_null(extra_text(*v.node)); }
std::string reason(V v) { return shown_reason(v).value_or(NodeMark{.reason = "none"}).reason; }
std::string reason_time(V v) { return shown_reason(v) ? format_instant(shown_reason(v)->time) : "Unknown"; }
std::string reason_user(V v) { return shown_reason(v) ? user_name(shown_reason(v)->user) : "Unknown"; }
std::string reason_user_and_id(V v) {
  return shown_reason(v) ? fmt::format("{}({})", reason_user(v), number(shown_reason(v)->user)) : "Unknown";
}

constexpr auto kFields = std::to_array<NodeField>({
    // The partition.
    {{'P', "Partition", "PARTITION", marked_partition, [](G g) { return SortValue{0, g.partition->name}; },
      Overflow::star_kept}},
    {{'R', "PartitionName", "PARTITION", [](G g) { return g.partition->name; }}},
    {{'l', "Time", "TIMELIMIT", time_limit, by_time_limit}},
    {{'L', "DefaultTime", "DEFAULTTIME", default_time, by_default_time}},
    {{'a', "Available", "AVAIL", [](G g) { return to_lower(state_name(g.partition->state)); },
      by_availability}},
    {{'s', "Size", "JOB_SIZE", job_size, by_job_size}},
    {{'g', "Groups", "GROUPS", groups}},
    {{'h', "OverSubscribe", "OVERSUBSCRIBE",
      [](G g) { return std::string(oversubscribe_text(*g.partition)); }}},
    {{'M', "PreemptMode", "PREEMPT_MODE",
      [](G g) { return std::string(preempt_mode_text(g.partition->preempt_mode)); }}},
    partition_number<&Partition::priority>('I', "PriorityJobFactor", "PRIO_JOB_FACTOR"),
    partition_number<&Partition::tier>('p', "PriorityTier", "PRIO_TIER"),

    // Which nodes.
    {{'N', "NodeList", "NODELIST", names, by_names}, Differences::add_up},
    {{'n', "NodeHost", "HOSTNAMES", names, by_names}},
    {{'o', "NodeAddr", "NODE_ADDR", names, by_names}},
    {{'D', "Nodes", "NODES", [](G g) { return to_string(g.nodes.size()); },
      [](G g) { return SortValue{static_cast<std::int64_t>(g.nodes.size())}; }},
     Differences::add_up},

    // What they have.
    size<&Node::cpus>('c', "CPUs", "CPUS"),
    size<&Node::sockets>('X', "Sockets", "SOCKETS"),
    size<&Node::cores_per_socket>('Y', "Cores", "CORES"),
    size<&Node::threads_per_core>('Z', "Threads", "THREADS"),
    size<&Node::memory_mib>('m', "Memory", "MEMORY"),
    size<&Node::tmp_disk_mib>('d', "Disk", "TMP_DISK"),
    {{'z', "SocketCoreThread", "S:C:T", sockets_cores_threads, by_least<of_node<&Node::sockets>>},
     Differences::split_if_exact},
    {{'f', "Features", "AVAIL_FEATURES", features}},
    {{'b', "features_act", "ACTIVE_FEATURES", features}},
    {{'G', "Gres", "GRES",
      [](G g) { return shared(g, "(null)", [](V v) { return or_null(gres_text(*v.node)); }); }}},
    {{0, "Comment", "COMMENT", [](G g) { return shared(g, "(null)", comment); }}},
    {{0, "Extra", "EXTRA", [](G g) { return shared(g, "(null)", extra); }}},

    // How they stand.
    {{'t', "StateCompact", "STATE", [](G g) { return shared(g, "n/a", short_state); }, by_condition}},
    {{'T', "StateLong", "STATE", [](G g) { return shared(g, "n/a", long_state); }, by_condition}},
    {{0, "StateComplete", "STATECOMPLETE", [](G g) { return shared(g, "n/a", complete_state); }}},
    {{'E', "Reason", "REASON", [](G g) { return shared(g, "none", reason); }}},
    {{'H', "TimeStamp", "TIMESTAMP", [](G g) { return shared(g, "Unknown", reason_time); }}},
    {{'u', "User", "USER", [](G g) { return shared(g, "Unknown", reason_user); }}},
    {{'U', "UserLong", "USER", [](G g) { return shared(g, "Unknown", reason_user_and_id); }}},
    {{'A', "NodeAI", "NODES(A/I)",
      [](G g) { return fmt::format("{}/{}", tally_nodes(g).allocated, tally_nodes(g).idle); }},
     Differences::add_up},
    {{'F', "NodeAIOT", "NODES(A/I/O/T)", [](G g) { return tally_nodes(g).text(); }}, Differences::add_up},
    {{'C', "CPUsState", "CPUS(A/I/O/T)", [](G g) { return tally_cpus(g).text(); }}, Differences::add_up},
    {{0, "AllocMem", "ALLOCMEM", [](G g) { return to_string(range_of(g, allocated_memory).least); }}},
    {{0, "GresUsed", "GRES_USED", [](G g) { return shared(g, "(null)", gres_used); }}},
    measured<measures::free_memory_mib>('e', "FreeMem", "FREE_MEM"),
    measured<measures::load_hundredths, load_text>('O', "CPUsLoad", "CPU_LOAD"),

    // Live figures that Slurm lacks. They have no letters, and so leave %all as it is.
    measured<measures::cpu_percent>(0, "CPUsBusy", "CPU_BUSY%"),
    measured<measures::gpu_percent>(0, "GPUsBusy", "GPU_BUSY%"),
    measured<measures::available_memory_mib>(0, "AvailMem", "AVAIL_MEM"),
    measured<measures::received_bytes_per_s>(0, "NetIn", "NET_IN"),
    measured<measures::sent_bytes_per_s>(0, "NetOut", "NET_OUT"),

    // Settings that allot lacks, at Slurm's defaults.
    constant('B', "MaxCPUsPerNode", "MAX_CPUS_PER_NODE", "UNLIMITED"),
    constant('r', "Root", "ROOT", "no"),
    constant('S', "AllocNodes", "ALLOCNODES", "all"),
    constant('v', "Version", "VERSION", kSlurmVersion),
    constant('V', "Cluster", "CLUSTER", "N/A"),  // Slurm names it only in a federation
    constant('w', "Weight", "WEIGHT", "1"),
    constant(0, "Port", "PORT", "0"),
});

}  // namespace

std::span<const NodeField> node_fields() { return kFields; }

}  // namespace allot::cli::sinfo
