#include "model/hosts/rules.h"

namespace allot {

const HostRules& host_rules_of(const Site& site) {
  static const HostRules none;
  return site.host_rules ? *site.host_rules : none;
}

std::optional<NodeRules> rules_for(const Site& site, const Node& node) {
  const HostRules& all = host_rules_of(site);
  if (all.rehearsed) return std::nullopt;
  HostRules own{.first_user = all.first_user};
  if (node.role == NodeRole::login) own.guard = all.guard;
  if (node.role == NodeRole::compute) {
    own.private_tmp = all.private_tmp;
    own.ssh = all.ssh;
    own.network = all.network;
    own.modules = all.modules;
  }
  for (const FileSystem& each : all.file_systems) {
    if (!is_mounted_on(each, node.name)) continue;
    own.file_systems.push_back({.name = each.name,
                                .path = each.path,
                                .mount_point = each.mount_point,
                                .type = each.type,
                                .servers = each.servers,
                                .probe_timeout = each.probe_timeout});
  }
  if (!own.any()) return std::nullopt;
  NodeRules rules{std::move(own), node, site.administrators, site.support};
  rules.administrators.push_back(site.administrator);
  return rules;
}

}  // namespace allot
