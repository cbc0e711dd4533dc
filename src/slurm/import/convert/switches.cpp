// topology.conf.
#include "slurm/import/convert/parts.h"
#include "slurm/import/convert/values.h"

namespace allot::slurm {
namespace {

// Returns whether any was taken out.
bool drop_claimed(std::vector<std::string>& children, Names& claimed) {
  return std::erase_if(children, [&](const std::string& child) { return !claimed.insert(child).second; }) > 0;
}

}  // namespace

void convert_switches(Conversion& conversion, Fields& conf) {
  const std::string plugin = plugin_name(conf.record().value("TopologyPlugin"));
  if (!plugin.empty() && !is_among(plugin, "tree,none,flat,default"))
    conf.omit_all("TopologyPlugin", Loss::scheduling, "allot knows only trees of switches");
  conf.take("TopologyPlugin");
  Names claimed_nodes;
  Names claimed_switches;
  for (const Record& record : conversion.records->switches) {
    Fields fields{conversion, Subject::Kind::network_switch, record};
    if (plugin != "tree") {
      fields.omit_record(Loss::none, "it has no effect without TopologyPlugin=topology/tree");
      continue;
    }
    Switch made{record.name};
    if (const Setting* nodes = fields.take("Nodes")) made.nodes = read_node_list(conversion, fields, *nodes);
    if (const Setting* switches = fields.take("Switches")) made.switches = fields.expand(*switches);
    const bool shares_nodes = drop_claimed(made.nodes, claimed_nodes);
    if (drop_claimed(made.switches, claimed_switches) || shares_nodes)
      fields.remark("A second link upwards", Loss::behaviour,
                    "a node or a switch stays beneath the first switch that lists it");
    if (!made.nodes.empty() || !made.switches.empty()) conversion.site.switches.push_back(std::move(made));
    fields.finish();
  }
}

}  // namespace allot::slurm
