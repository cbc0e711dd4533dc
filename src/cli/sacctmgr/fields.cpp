#include "cli/sacctmgr/fields.h"

#include <algorithm>
#include <array>

#include "base/text/strings.h"

namespace allot::cli::sacctmgr {
namespace {

struct Spec {
  std::string_view name;
  std::size_t least_letters = 0;
  accounting::Column column;
  std::string Record::* value = nullptr;  // null for a limit or a setting that allot does not have
};

// The first that a word abbreviates is taken.
constexpr auto kFields = std::to_array<Spec>({
    {"Account", 3, {"Account", 10}, &Record::account},
    {"Acct", 4, {"Account", 10}, &Record::account},
    {"AdminLevel", 2, {"Admin", 9}, &Record::admin_level},
    {"Classification", 3, {"Class", 9}},
    {"Clusters", 2, {"Cluster", 10}, &Record::cluster},
    {"ControlHost", 8, {"ControlHost", 15}, &Record::control_host},
    {"ControlPort", 8, {"ControlPort", 12}},
    {"Coordinators", 2, {"Coord Accounts", 20}},
    {"CPUCount", 2, {"CPU Cnt", 7}, &Record::cpu_count},
    {"DefaultAccount", 8, {"Def Acct", 10}, &Record::default_account},
    {"DefaultQOS", 8, {"Def QOS", 9}},
    {"DefaultWCKey", 8, {"Def WCKey", 10}},
    {"Description", 3, {"Descr", 20}, &Record::description},
    {"FairShare", 2, {"Share", 9}, &Record::share},
    {"Flags", 2, {"Flags", 20}},
    {"GraceTime", 3, {"GraceTime", 10}, &Record::grace_time},
    {"GrpCPUs", 6, {"GrpCPUs", 8}},
    {"GrpCPUMins", 7, {"GrpCPUMins", 11}},
    {"GrpCPURunMins", 7, {"GrpCPURunMins", 13}},
    {"GrpJobs", 4, {"GrpJobs", 7}},
    {"GrpJobsAccrue", 8, {"GrpJobsAccrue", 13}},
    {"GrpMemory", 4, {"GrpMem", 7}},
    {"GrpNodes", 4, {"GrpNodes", 8}},
    {"GrpSubmitJobs", 4, {"GrpSubmit", 9}},
    {"GrpTRES", 7, {"GrpTRES", 13}},
    {"GrpTRESMins", 8, {"GrpTRESMins", 13}},
    {"GrpTRESRunMins", 8, {"GrpTRESRunMins", 13}},
    {"GrpWall", 4, {"GrpWall", 11}},
    {"ID", 2, {"ID", 6}, &Record::id},
    {"MaxCPUsPerJob", 6, {"MaxCPUs", 8}},
    {"MaxCPUMinsPerJob", 7, {"MaxCPUMins", 11}},
    {"MaxCPUsPerUser", 11, {"MaxCPUsPU", 9}},
    {"MaxCPUsPU", 9, {"MaxCPUsPU", 9}},
    {"MaxJobs", 4, {"MaxJobs", 7}},
    {"MaxJobsAccrue", 8, {"MaxJobsAccrue", 13}},
    {"MaxJobsPerAccount", 11, {"MaxJobsPA", 9}},
    {"MaxJobsPA", 9, {"MaxJobsPA", 9}},
    {"MaxJobsPerUser", 11, {"MaxJobsPU", 9}},
    {"MaxJobsPU", 9, {"MaxJobsPU", 9}},
    {"MaxNodesPerJob", 4, {"MaxNodes", 8}},
    {"MaxNodesPerUser", 12, {"MaxNodesPU", 10}},
    {"MaxNodesPU", 10, {"MaxNodesPU", 10}},
    {"MaxSubmitJobs", 4, {"MaxSubmit", 9}},
    {"MaxSubmitJobsPerAccount", 17, {"MaxSubmitPA", 11}},
    {"MaxSubmitJobsPA", 15, {"MaxSubmitPA", 11}},
    {"MaxSubmitPA", 11, {"MaxSubmitPA", 11}},
    {"MaxSubmitJobsPerUser", 17, {"MaxSubmitPU", 11}},
    {"MaxSubmitJobsPU", 15, {"MaxSubmitPU", 11}},
    {"MaxSubmitPU", 11, {"MaxSubmitPU", 11}},
    {"MaxTRESPerJob", 7, {"MaxTRES", 13}},
    {"MaxTRESMinsPerJob", 8, {"MaxTRESMins", 13}},
    {"MaxTRESPerAccount", 11, {"MaxTRESPA", 13}},
    {"MaxTRESPA", 9, {"MaxTRESPA", 13}},
    {"MaxTRESPerNode", 11, {"MaxTRESPerNode", 14}},
    {"MaxTRESPerUser", 11, {"MaxTRESPU", 13}},
    {"MaxTRESPU", 9, {"MaxTRESPU", 13}},
    {"MaxWallDurationPerJob", 4, {"MaxWall", 11}},
    {"MinCPUsPerJob", 7, {"MinCPUs", 8}},
    {"MinPrioThreshold", 4, {"MinPrioThres", 12}},
    {"MinTRESPerJob", 7, {"MinTRES", 13}},
    {"Name", 2, {"Name", 10}, &Record::name},
    {"NodeCount", 5, {"NodeCount", 9}, &Record::node_count},
    {"Organization", 1, {"Org", 20}, &Record::organization},
    {"ParentID", 7, {"ParentID", 8}, &Record::parent_id},
    {"ParentName", 7, {"ParentName", 10}, &Record::parent_name},
    {"Partition", 4, {"Partition", 10}, &Record::partition},
    {"Preempt", 7, {"Preempt", 10}},
    {"PreemptExemptTime", 8, {"PreemptExemptTime", 19}},
    {"PreemptMode", 8, {"PreemptMode", 11}, &Record::preempt_mode},
    {"Priority", 3, {"Priority", 10}, &Record::priority},
    {"QOSLevel", 3, {"QOS", 20}, &Record::qos},
    {"QOSRAWLevel", 4, {"QOS_RAW", 10}, &Record::qos_id},
    {"RPC", 1, {"RPC", 5}},
    {"Share", 1, {"Share", 9}, &Record::share},
    {"TRES", 2, {"TRES", 20}, &Record::tres},
    {"Type", 2, {"Type", 8}, &Record::type},
    {"UsageFactor", 6, {"UsageFactor", 11}, &Record::usage_factor},
    {"UsageThreshold", 6, {"UsageThres", 10}},
    {"Users", 1, {"User", 10}, &Record::user},
});

std::string indented_account(const Record& record) {
  const std::size_t depth = (record.account == "root" ? 0U : 1U) + (record.user.empty() ? 0U : 1U);
  return std::string(depth, ' ') + record.account;
}

accounting::Field<Record> field_of(const Spec& spec, bool as_tree) {
  if (as_tree && spec.value == &Record::account) return {{spec.column.title, -20}, indented_account};
  return {spec.column, [value = spec.value](const Record& of) { return value != nullptr ? of.*value : ""; }};
}

std::string_view plain_format(Entity entity) {
  switch (entity) {
    case Entity::account: return "Account,Description,Organization";
    case Entity::user: return "User,DefaultAccount,AdminLevel";
    case Entity::association:
      return "Cluster,Account,User,Partition,Share,Priority,GrpJobs,GrpTRES,GrpSubmit,GrpWall,GrpTRESMins,"
             "MaxJobs,MaxTRES,MaxTRESPerNode,MaxSubmit,MaxWall,MaxTRESMins,QOS,DefaultQOS,GrpTRESRunMins";
    case Entity::cluster:
      return "Cluster,ControlHost,ControlPort,RPC,Share,GrpJobs,GrpTRES,GrpSubmit,MaxJobs,MaxTRES,MaxSubmit,"
             "MaxWall,QOS,DefaultQOS";
    case Entity::qos:
      return "Name,Priority,GraceTime,Preempt,PreemptExemptTime,PreemptMode,Flags%40,UsageThres,UsageFactor,"
             "GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpJobs,GrpSubmit,GrpWall,MaxTRES,MaxTRESPerNode,"
             "MaxTRESMins,"
             "MaxWall,MaxTRESPU,MaxJobsPU,MaxSubmitPU,MaxTRESPA,MaxJobsPA,MaxSubmitPA,MinTRES";
    case Entity::tres: break;
  }
  return "Type,Name%15,ID";
}

}  // namespace

bool abbreviates(std::string_view word, std::string_view keyword, std::size_t least) {
  return word.size() >= least && starts_with_ignoring_case(keyword, word);
}

std::string default_format(Entity entity, bool with_associations, bool with_coordinators) {
  std::string format(plain_format(entity));
  if (with_associations && entity == Entity::user) {
    format +=
        ",Cluster,Account,Partition,Share,Priority,MaxJobs,MaxNodes,MaxCPUs,MaxSubmit,MaxWall,MaxCPUMins,"
        "QOS,DefaultQOS";
  }
  if (with_associations && entity == Entity::account) {
    format +=
        ",Cluster,ParentName,User,Share,Priority,GrpJobs,GrpNodes,GrpCPUs,GrpMem,GrpSubmit,GrpWall,"
        "GrpCPUMins,MaxJobs,MaxNodes,MaxCPUs,MaxSubmit,MaxWall,MaxCPUMins,QOS,DefaultQOS";
  }
  return with_coordinators ? format + ",Coordinators" : format;
}

Result<Fields> fields_named(const accounting::Words& format, bool as_tree) {
  const auto items = accounting::parse_format(format);
  ALLOT_TRY(items);
  Fields fields;
  for (const auto& item : *items) {
    const auto* spec = std::find_if(kFields.begin(), kFields.end(), [&](const Spec& known) {
      return abbreviates(item.name, known.name, known.least_letters);
    });
    if (spec == kFields.end()) return fail("Unknown field '" + printable(item.name) + "'");
    fields.push_back(field_of(*spec, as_tree));
    if (item.width) fields.back().column.width = *item.width;
  }
  return fields;
}

}  // namespace allot::cli::sacctmgr
