#include "cli/sinfo/json.h"

#include <algorithm>

#include "base/text/strings.h"
#include "cli/common/accounts_of_host.h"
#include "cli/json/document.h"
#include "cli/json/site.h"
#include "cli/json/values.h"
#include "cli/sinfo/sums.h"

namespace allot::cli::sinfo {
namespace {

using json::Writer;

void write_tally(Writer& out, const Tally& tally) {
  out.integer("allocated", tally.allocated);
  out.integer("idle", tally.idle);
  out.integer("other", tally.other);
  out.integer("total", tally.total());
}

void write_range(Writer& out, Range range) {
  out.integer("minimum", range.least);
  out.integer("maximum", range.most);
}

void write_nodes(Writer& out, const NodeGroup& group) {
  const std::vector<std::string> names = json::names_of(group.nodes);
  write_tally(out, tally_nodes(group));
  out.texts("nodes", names);
  out.texts("hostnames", names);
  out.list("addresses", [&] {
    for (const NodeView& view : group.nodes) out.text({}, json::endpoint_of(view).host);
  });
}

void write_cpus(Writer& out, const NodeGroup& group) {
  write_tally(out, tally_cpus(group));
  write_range(out, range_of(group, of_node<&Node::cpus>));
  out.object("load", [&] { write_range(out, range_of(group, as_measured<measures::load_hundredths>)); });
  json::limit(out, "per_node/max", std::nullopt);
}

void write_memory(Writer& out, const NodeGroup& group) {
  const bool measured = is_measured(group, measures::free_memory_mib);
  const Range free = range_of(group, as_measured<measures::free_memory_mib>);
  write_range(out, range_of(group, of_node<&Node::memory_mib>));
  json::amount(out, "free/minimum", measured ? std::optional{free.least} : std::nullopt);
  json::amount(out, "free/maximum", measured ? std::optional{free.most} : std::nullopt);
  out.integer("allocated", range_of(group, allocated_memory).least);
}

void write_hardware(Writer& out, const NodeGroup& group) {
  const auto write_range_of = [&](json::Key key, std::uint64_t (*amount)(const NodeView&)) {
    out.object(key, [&] { write_range(out, range_of(group, amount)); });
  };
  out.object("cpus", [&] { write_cpus(out, group); });
  out.object("memory", [&] { write_memory(out, group); });
  write_range_of("sockets", of_node<&Node::sockets>);
  write_range_of("cores", of_node<&Node::cores_per_socket>);
  write_range_of("threads", of_node<&Node::threads_per_core>);
  write_range_of("disk", of_node<&Node::tmp_disk_mib>);
  write_range_of("weight", [](const NodeView&) -> std::uint64_t { return 1; });  // Slurm's default
}

// `first` is null for a group with no nodes.
void write_first_node(Writer& out, const NodeView* first) {
  const bool any = first != nullptr;
  const std::string features = any ? join(first->node->features, ",") : "";
  const auto why = any ? shown_reason(*first) : std::nullopt;
  out.texts("node/state", any ? json::node_state_names(*first) : std::vector<std::string>{"UNKNOWN"});
  out.integer("port", any ? json::endpoint_of(*first).port : 0);
  out.text("features/total", features);
  out.text("features/active", features);
  out.text("gres/total", any ? gres_text(*first->node) : "");
  out.text("gres/used", any ? gres_used_text(*first) : "");
  out.text("comment", any ? first->node->description : "");
  out.text("extra", any ? extra_text(*first->node) : "");
  out.text("reason/description", why ? why->reason : "");
  out.integer("reason/time", why ? unix_seconds(why->time) : 0);
  out.text("reason_set_by_user", why ? user_name(why->user) : "");
}

}  // namespace

void print_json(const json::Request& request, const wire::ClusterState& cluster,
                const std::vector<NodeGroup>& groups, Instant now) {
  const NodeIndex index(cluster, now);
  json::Document document(request, json::Subject::node_groups, cluster.site.name);
  // The groups of one partition are neighbours, and with -N there is one for each of its nodes.
  const Partition* partition = nullptr;
  json::PartitionSize size;
  for (const NodeGroup& group : groups) {
    if (std::exchange(partition, group.partition) != group.partition) size = json::size_of(*partition, index);
    document.add([&](Writer& out) {
      out.object("nodes", [&] { write_nodes(out, group); });
      write_first_node(out, group.nodes.empty() ? nullptr : &group.nodes.front());
      write_hardware(out, group);
      json::empty_texts(out, {"cluster", "reservation", "resource_spec/cpus"});
      json::zeros(out, {"resource_spec/memory"});
      out.object("partition", [&] { json::write_partition(out, *partition, size); });
    });
  }
  document.finish();
}

}  // namespace allot::cli::sinfo
