// A site file as it was read: its own keys, with defaults filled in and every amount in one unit.
#include <array>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "cli/allot/json.h"
#include "cli/allot/local/report.h"

namespace allot::cli {
namespace {

template <class Enum>
const char* word(Enum value, std::initializer_list<const char*> words) {
  return std::data(words)[static_cast<std::size_t>(value)];
}

// Declared first, since the templates below call them.
Json json_of(const Quantities& quantities);
Json json_of(const Node& node);
Json json_of(const Partition& partition);
Json json_of(const Qos& qos);
Json json_of(const Account& account);
Json json_of(const Membership& member);
Json json_of(const User& user);
Json json_of(const Licence& licence);
Json json_of(const Reservation& reservation);
Json json_of(const Switch& each);
Json json_of(const site::Finding& finding);

Json json_of(std::uint64_t count) { return count; }
Json json_of(const std::string& text) { return text; }
Json json_of(Seconds time) { return time.count(); }
Json json_of(Instant time) { return unix_seconds(time); }
Json json_of(PreemptMode mode) { return word(mode, {"off", "cancel", "requeue"}); }

Json json_of(const WeeklyHours& hours) {
  constexpr std::array kDays{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};
  Json days = Json::array();
  for (std::size_t day = 0; day < kDays.size(); ++day) {
    if ((hours.days & (1U << day)) != 0) days.push_back(kDays[day]);
  }
  return {{"days", days}, {"from_s", hours.from.count()}, {"until_s", hours.until.count()}};
}

Json json_of(const PriorityWeights& weights) {
  return {{"age", weights.age},
          {"fair_share", weights.fair_share},
          {"size", weights.size},
          {"partition", weights.partition},
          {"qos", weights.qos},
          {"max_age_s", weights.max_age.count()},
          {"favour_small", weights.favour_small}};
}

template <class T>
Json json_of(const std::optional<T>& value) {
  return value ? json_of(*value) : Json{};
}

template <class T>
Json list_of(const std::vector<T>& things) {
  Json list = Json::array();
  for (const T& each : things) list.push_back(json_of(each));
  return list;
}

std::string key_of(const Resource& resource) {
  return resource.kind == Resource::Kind::memory ? "mem_mib" : tres_name(resource);
}

Json json_of(const Quantities& quantities) {
  Json table = Json::object();
  for (const auto& [resource, count] : quantities) table[key_of(resource)] = count;
  return table;
}

Json json_of(const Allowance& allowance) {
  Json table = json_of(allowance.resources);
  if (allowance.running_jobs) table["running_jobs"] = *allowance.running_jobs;
  if (allowance.submitted_jobs) table["submitted_jobs"] = *allowance.submitted_jobs;
  return table;
}

Json with_limits(Json table, const Limits& limits) {
  table.update({{"max_time_s", json_of(limits.time)},
                {"per_job", json_of(limits.per_job)},
                {"per_user", json_of(limits.per_user)},
                {"per_account", json_of(limits.per_account)},
                {"total", json_of(limits.total)}});
  return table;
}

Json with_entitlement(Json table, const Entitlement& own) {
  table.update({{"shares", own.shares}, {"qos", own.qos}, {"default_qos", own.default_qos}});
  return with_limits(std::move(table), own.limits);
}

Json json_of(const Node& node) {
  return {{"name", node.name},
          {"role", word(node.role, {"compute", "login", "interactive", "transfer"})},
          {"trusted", node.trusted},
          {"description", node.description},
          {"sockets", node.sockets},
          {"cores", node.cores()},
          {"threads_per_core", node.threads_per_core},
          {"memory_mib", node.installed_memory_mib.value_or(node.memory_mib)},
          {"usable_memory_mib", node.memory_mib},
          {"tmp_disk_mib", node.tmp_disk_mib},
          {"clock_mhz", json_of(node.clock_mhz)},
          {"features", node.features},
          {"gpus", node.gpus},
          {"gpu_devices", node.gpu_devices}};
}

Json json_of(const Partition& partition) {
  Json billing = Json::object();
  for (const auto& [resource, each] : partition.billing) billing[key_of(resource)] = each;
  const std::uint64_t per_cpu_mib = partition.default_memory_per_cpu_mib;
  return {{"name", partition.name},
          {"nodes", compress_hostlist(partition.nodes)},
          {"description", partition.description},
          {"default", partition.is_default},
          {"state", word(partition.state, {"up", "down", "drain", "inactive"})},
          {"max_time_s", json_of(partition.max_time)},
          {"default_time_s", json_of(partition.default_time)},
          {"min_nodes", partition.min_nodes},
          {"max_nodes", json_of(partition.max_nodes)},
          {"default_memory_per_cpu_mib", per_cpu_mib == 0 ? Json{} : Json(per_cpu_mib)},
          {"default_memory_per_node_mib", json_of(partition.default_memory_per_node_mib)},
          {"max_memory_per_cpu_mib", json_of(partition.max_memory_per_cpu_mib)},
          {"max_memory_per_node_mib", json_of(partition.max_memory_per_node_mib)},
          {"exclusive", partition.exclusive},
          {"allow_groups", partition.allow_groups},
          {"allow_accounts", partition.allow_accounts},
          {"deny_accounts", partition.deny_accounts},
          {"allow_qos", partition.allow_qos},
          {"deny_qos", partition.deny_qos},
          {"qos", partition.qos},
          {"tier", partition.tier},
          {"priority", partition.priority},
          {"when_preempted", json_of(partition.preempt_mode)},
          {"grace_s", partition.grace.count()},
          {"billing", billing}};
}

Json json_of(const Qos& qos) {
  return with_limits({{"name", qos.name},
                      {"description", qos.description},
                      {"priority", qos.priority},
                      {"preempts", qos.preempts},
                      {"when_preempted", json_of(qos.preempt_mode.value_or(PreemptMode::requeue))},
                      {"grace_s", qos.grace.count()},
                      {"usage_factor", qos.usage_factor},
                      {"over_partition_time", qos.over_partition_time},
                      {"over_partition_nodes", qos.over_partition_nodes}},
                     qos.limits);
}

Json json_of(const Account& account) {
  return with_entitlement({{"name", account.name},
                           {"parent", account.parent},
                           {"description", account.description},
                           {"organization", account.organization}},
                          account.entitlement);
}

Json json_of(const Membership& member) {
  return with_entitlement({{"account", member.account},
                           {member.of_group ? "group" : "user", member.name},
                           {"until", json_of(member.until)}},
                          member.entitlement);
}

Json json_of(const User& user) {
  return {{"name", user.name},
          {"default_account", user.default_account},
          {"blocked", json_of(user.blocked)},
          {"exception", with_limits({{"until", json_of(user.exception_until)}}, user.exception)}};
}

Json json_of(const Licence& licence) {
  return {{"name", licence.name}, {"count", licence.count}, {"accounts", licence.accounts}};
}

Json json_of(const Reservation& reservation) {
  return {{"name", reservation.name},           {"nodes", compress_hostlist(reservation.nodes)},
          {"partition", reservation.partition}, {"start", json_of(reservation.start)},
          {"end", json_of(reservation.end)},    {"weekly", json_of(reservation.weekly)},
          {"users", reservation.users},         {"groups", reservation.groups},
          {"accounts", reservation.accounts},   {"maintenance", reservation.maintenance},
          {"automatic", reservation.automatic}, {"overlap", reservation.overlap}};
}

Json json_of(const Switch& each) {
  return {{"name", each.name}, {"nodes", compress_hostlist(each.nodes)}, {"switches", each.switches}};
}

Json json_of(const NodeUpkeep& upkeep) {
  return {{"prolog", upkeep.prolog},
          {"epilog", upkeep.epilog},
          {"health_check", upkeep.health_check},
          {"reboot", upkeep.reboot},
          {"health_interval_s", upkeep.health_interval.count()},
          {"command_timeout_s", upkeep.command_timeout.count()},
          {"unkillable_after_s", upkeep.unkillable_after.count()}};
}

Json json_of(const FailurePolicy& failure) {
  return {{"node_timeout_s", failure.node_timeout.count()},
          {"fence", failure.fence},
          {"suspect_percent", failure.suspect_percent}};
}

Json json_of(const PowerPolicy& power) {
  return {{"off", power.off},
          {"on", power.on},
          {"idle_time_s", power.idle_time.count()},
          {"off_time_s", power.off_time.count()},
          {"boot_time_s", power.boot_time.count()},
          {"boot_timeout_s", power.boot_timeout.count()},
          {"keep_on", compress_hostlist(power.keep_on)}};
}

Json json_of(const MailPolicy& mail) {
  return {
      {"enabled", mail.enabled}, {"sendmail", mail.sendmail}, {"from", mail.from}, {"domain", mail.domain}};
}

Json json_of(const KnownProblem& problem) {
  const auto symptom = [&] {
    return word(*problem.symptom, {"out-of-memory", "leak", "time-limit", "hang", "idle-cpus", "idle-gpus"});
  };
  return {{"name", problem.name},
          {"kind", word(problem.gravity, {"fatal", "crash", "warning", "harmless"})},
          {"symptom", problem.symptom ? Json(symptom()) : Json()},
          {"text", problem.texts},
          {"pattern", problem.patterns},
          {"unless", problem.unless},
          {"near", problem.near},
          {"unless_near", problem.unless_near},
          {"catchable", problem.catchable},
          {"exit_codes", problem.exit_codes},
          {"explains", problem.explains},
          {"partitions", problem.partitions},
          {"features", problem.features},
          {"programs", problem.programs},
          {"modules", problem.modules},
          {"since", json_of(problem.since)},
          {"until", json_of(problem.until)},
          {"cause", problem.cause},
          {"remedy", problem.remedy}};
}

Json site_json(const Site& site) {
  Json problems = Json::array();
  for (const KnownProblem& each : site.problems) problems.push_back(json_of(each));
  Json variables = Json::object();
  for (const std::string& each : site.variables) {
    const auto [name, value] = cut(each, '=');
    variables[std::string{name}] = value.value_or("");
  }
  Json json{{"name", site.name},
            {"time_zone", site.time_zone},
            {"administrators", site.administrator_names},
            {"requeue", site.requeue_by_default},
            {"kill_wait_s", site.kill_wait.count()},
            {"keep_listed_s", site.min_job_age.count()},
            {"keep_history_s", json_of(site.keep_history)},
            {"mpi", word(site.mpi, {"none", "pmix", "pmi2", "both"})},
            {"policy", name_of(site.policy)},
            {"priority", json_of(site.priority)},
            {"half_life_s", site.half_life.count()},
            {"variables", variables},
            {"nodes", list_of(site.nodes)},
            {"partitions", list_of(site.partitions)},
            {"qos", list_of(site.qos)},
            {"accounts", list_of(site.accounts)},
            {"members", list_of(site.memberships)},
            {"users", list_of(site.users)},
            {"licences", list_of(site.licences)},
            {"reservations", list_of(site.reservations)},
            {"switches", list_of(site.switches)},
            {"upkeep", json_of(site.upkeep)},
            {"failure", json_of(site.failure)},
            {"power", json_of(site.power)},
            {"mail", json_of(site.mail)},
            {"support", site.support},
            {"problems", problems}};
  json.update(host_rules_json(site));
  return json;
}

Json json_of(const site::Finding& finding) {
  return {{"severity", word(finding.severity, {"warning", "error"})},
          {"line", finding.line},
          {"column", finding.column},
          {"message", finding.message},
          {"fix", finding.fix}};
}

}  // namespace

std::string reading_json(const site::Reading& reading) {
  return dump({{"valid", reading.site.has_value()},
               {"findings", list_of(reading.findings)},
               {"site", reading.site ? site_json(*reading.site) : Json{}}});
}

}  // namespace allot::cli
