#include "cli/sacctmgr/show/fields.h"

#include "base/text/strings.h"
#include "cli/sacctmgr/limit_keys.h"
#include "cli/sacctmgr/vocabulary.h"

namespace allot::cli::sacctmgr {
namespace {

struct Spec {
  std::string_view name;
  std::size_t least_letters = 0;
  accounting::Column column;
  std::string Record::* value = nullptr;  // null for a setting that allot does not have
};

// The first that a word abbreviates is taken.
constexpr auto kFields = std::to_array<Spec>({
    {"Account", 3, {"Account", 10}, &Record::account},
    {"Acct", 4, {"Account", 10}, &Record::account},
    {"Action", 4, {"Action", 20}, &Record::action},
    {"Actor", 4, {"Actor", 10}, &Record::actor},
    {"AdminLevel", 2, {"Admin", 9}, &Record::admin_level},
    {"Blocked", 3, {"Blocked", 30}, &Record::blocked},
    {"Classification", 3, {"Class", 9}},
    {"Clusters", 2, {"Cluster", 10}, &Record::cluster},
    {"ControlHost", 8, {"ControlHost", 15}, &Record::control_host},
    {"ControlPort", 8, {"ControlPort", 12}},
    {"Coordinators", 2, {"Coord Accounts", 20}},
    {"CPUCount", 2, {"CPU Cnt", 7}, &Record::cpu_count},
    {"DefaultAccount", 8, {"Def Acct", 10}, &Record::default_account},
    {"DefaultQOS", 8, {"Def QOS", 9}, &Record::default_qos},
    {"DefaultWCKey", 8, {"Def WCKey", 10}},
    {"Description", 3, {"Descr", 20}, &Record::description},
    {"Exception", 3, {"Exception", 50}, &Record::exception},
    {"FairShare", 2, {"Share", 9}, &Record::share},
    {"Flags", 2, {"Flags", 20}, &Record::flags},
    {"GraceTime", 3, {"GraceTime", 10}, &Record::grace_time},
    {"Groups", 3, {"Group", 10}, &Record::group},
    {"ID", 2, {"ID", 6}, &Record::id},
    {"Info", 2, {"Info", 20}, &Record::details},
    {"Name", 2, {"Name", 10}, &Record::name},
    {"NodeCount", 5, {"NodeCount", 9}, &Record::node_count},
    {"Organization", 1, {"Org", 20}, &Record::organization},
    {"ParentID", 7, {"ParentID", 8}, &Record::parent_id},
    {"ParentName", 7, {"ParentName", 10}, &Record::parent_name},
    {"Partition", 4, {"Partition", 10}, &Record::partition},
    {"Preempt", 7, {"Preempt", 10}, &Record::preempt},
    {"PreemptMode", 8, {"PreemptMode", 11}, &Record::preempt_mode},
    {"Priority", 3, {"Priority", 10}, &Record::priority},
    {"QOSLevel", 3, {"QOS", 20}, &Record::qos},
    {"QOSRAWLevel", 4, {"QOS_RAW", 10}, &Record::qos_id},
    {"RPC", 1, {"RPC", 5}},
    {"Share", 1, {"Share", 9}, &Record::share},
    {"TimeStamp", 2, {"Time", 19}, &Record::time},
    {"TRES", 2, {"TRES", 20}, &Record::tres},
    {"Type", 2, {"Type", 8}, &Record::type},
    {"Until", 2, {"Until", 19}, &Record::until},
    {"UsageFactor", 6, {"UsageFactor", 11}, &Record::usage_factor},
    {"Users", 1, {"User", 10}, &Record::user},
    {"Where", 1, {"Where", 20}, &Record::objects},
});

Result<accounting::Field<Record>> field_named(std::string_view name, bool as_tree) {
  if (const LimitKey* limit = find_limit(name)) {
    return {{limit->column, [limit](const Record& of) { return limit_text(of.limits, *limit); }}};
  }
  const Spec* spec = find_entry(name, kFields);
  if (spec == nullptr) return fail("Unknown field '" + printable(name) + "'");
  accounting::Column column = spec->column;
  if (as_tree && spec->value == &Record::account) column.width = -20;
  return {{column, [value = spec->value](const Record& of) { return value != nullptr ? of.*value : ""; }}};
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
    case Entity::group: return "Group,Account,Share,Until,MaxJobs,MaxTRES,MaxSubmit,MaxWall,QOS,DefaultQOS";
    case Entity::transaction: return "Time,Action,Actor,Where,Info";
    case Entity::tres: break;
  }
  return "Type,Name%15,ID";
}

}  // namespace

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
    auto field = field_named(item.name, as_tree);
    ALLOT_TRY(field);
    fields.push_back(std::move(*field));
    if (item.width) fields.back().column.width = *item.width;
  }
  return fields;
}

manual::Names field_names() { return manual::names_of(kFields, &Spec::name, &Spec::value); }

}  // namespace allot::cli::sacctmgr
