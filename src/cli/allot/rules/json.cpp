// The hosts' rules as `allot site check --json` shows them.
#include "cli/allot/json.h"
#include "base/text/hostlist.h"
#include "cli/allot/local/report.h"
#include "model/hosts/rules.h"

namespace allot::cli {
namespace {

Json json_of(Seconds time) { return time.count(); }
Json json_of(Instant time) { return unix_seconds(time); }
Json json_of(const PrivateTmp& rule) { return {{"folder", rule.folder}}; }
Json json_of(const SshRule& rule) {
  return {{"exempt_users", rule.exempt_users}, {"exempt_groups", rule.exempt_groups}};
}
Json json_of(const LoginGuard& guard);
Json json_of(const NetworkPolicy& policy);
Json json_of(const Modules& modules);

template <class Value>
Json json_of(const std::optional<Value>& value) {
  return value ? json_of(*value) : Json{};
}

Json json_of(const LoginGuard& guard) {
  return {{"report_only", guard.report_only},
          {"cpu_percent", guard.cpu_percent},
          {"memory_mib", guard.memory_mib},
          {"warn_after_s", guard.warn_after.count()},
          {"throttle_after_s", guard.throttle_after.count()},
          {"throttle_percent", guard.throttle_percent},
          {"release_after_s", guard.release_after.count()},
          {"block_after", guard.block_after},
          {"remember_s", guard.remember.count()},
          {"programs", guard.programs},
          {"interval_s", guard.interval.count()}};
}

Json json_of(const NetworkPolicy& policy) {
  Json json{{"cluster", texts_of(policy.cluster)},
            {"exception_ranges", texts_of(policy.exception_ranges)},
            {"services", Json::array()},
            {"exceptions", Json::array()}};
  for (const Destination& each : policy.destinations) {
    json[each.until ? "exceptions" : "services"].push_back({{"name", each.name},
                                                            {"addresses", texts_of(each.addresses)},
                                                            {"ports", texts_of(each.ports)},
                                                            {"protocols", texts_of(each.protocols)},
                                                            {"reason", each.reason},
                                                            {"contact", each.contact},
                                                            {"until", json_of(each.until)}});
  }
  return json;
}

Json json_of(const FileSystem& each) {
  return {{"name", each.name},
          {"path", each.path},
          {"nodes", compress_hostlist(each.nodes)},
          {"mount_point", each.mount_point},
          {"type", each.type},
          {"servers", compress_hostlist(each.servers)},
          {"probe_timeout_s", json_of(each.probe_timeout)},
          {"description", each.description},
          {"backup", !each.lacks_backup},
          {"purged_after_s", json_of(each.purged_after)}};
}

Json json_of(const Modules& modules) {
  Json trees = Json::array();
  for (const ModuleTree& each : modules.trees) {
    trees.push_back({{"name", each.name},
                     {"paths", each.paths},
                     {"features", each.features},
                     {"nodes", compress_hostlist(each.nodes)}});
  }
  return {{"lmod", modules.lmod}, {"common", modules.common}, {"trees", trees}};
}

}  // namespace

Json host_rules_json(const Site& site) {
  const HostRules& rules = host_rules_of(site);
  Json file_systems = Json::array();
  for (const FileSystem& each : rules.file_systems) file_systems.push_back(json_of(each));
  return {{"first_uid", number(rules.first_user)},
          {"private_tmp", json_of(rules.private_tmp)},
          {"ssh", json_of(rules.ssh)},
          {"login_guard", json_of(rules.guard)},
          {"network", json_of(rules.network)},
          {"file_systems", file_systems},
          {"modules", json_of(rules.modules)}};
}

}  // namespace allot::cli
