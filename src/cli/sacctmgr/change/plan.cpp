#include "cli/sacctmgr/change/plan.h"

#include <fmt/core.h>

#include "base/text/strings.h"
#include "cli/sacctmgr/change/planners.h"
#include "model/limits.h"

namespace allot::cli::sacctmgr {
namespace {

using Kind = ObjectName::Kind;

ObjectName name_of(const Qos& qos) { return {Kind::qos, qos.name}; }
ObjectName name_of(const Account& account) { return {Kind::account, account.name}; }
ObjectName name_of(const Membership& of) { return {Kind::membership, of.name, of.account, of.of_group}; }
ObjectName name_of(const User& user) { return {Kind::user, user.name}; }

std::string object_text(const ObjectName& object) {
  if (object.kind == Kind::qos) return "QOS " + object.name;
  if (object.kind == Kind::account) return "account " + object.name;
  if (object.kind == Kind::user) return "user " + object.name;
  return fmt::format("the membership of {} {} in {}", object.of_group ? "group" : "user", object.name,
                     object.account);
}

Result<> check_qos_exist(const Given<ListEdit>& edit, const Site& site) {
  if (!edit) return {};
  for (const auto* names : {&edit->added, &edit->removed}) {
    for (const std::string& name : *names) {
      if (named(site.qos, name) != nullptr) continue;
      std::vector<std::string> valid;
      for (const Record& qos : qos_records(site)) valid.push_back(qos.name);
      return fail(
          error_line(fmt::format("You gave a bad qos '{}'. Valid QOS's are {}", name, join(valid, ","))));
    }
  }
  return {};
}

Result<> check_names_exist(const Settings& settings, const Site& site) {
  for (const std::string& cluster : settings.clusters) {
    if (equals_ignoring_case(cluster, site.name)) continue;
    return fail(fmt::format(
        " This cluster '{}' doesn't exist.\n        Contact your admin to add it to accounting.\n{}",
        printable(cluster), error_line("the only cluster is " + site.name)));
  }
  ALLOT_TRY(check_qos_exist(settings.qos, site));
  ALLOT_TRY(check_qos_exist(settings.preempts, site));
  const std::string qos = settings.default_qos.value_or("");
  if (qos.empty() || named(site.qos, qos) != nullptr) return {};
  return fail(fmt::format("You gave a bad default qos '{}'.  Use 'list qos' to get complete list.", qos));
}

using Planner = Result<Plan> (*)(const Statement&, const Directory&);

struct Handling {
  std::string_view noun;            // in the record
  std::array<Planner, 3> planners;  // by Verb
};

Handling handling_of(Entity entity) {
  switch (entity) {
    case Entity::qos: return {"QOS", {add_qos, modify_qos, remove_qos}};
    case Entity::account: return {"Accounts", {add_accounts, modify_accounts, remove_accounts}};
    case Entity::cluster: return {"Clusters", {add_cluster, modify_cluster}};
    case Entity::group: return {"Groups", {add_members, modify_members, remove_members}};
    default: return {"Users", {add_members, modify_members, remove_members}};
  }
}

struct VerbWords {
  std::string_view in_record;
  std::string_view when_idle;
};

constexpr auto kVerbWords = std::to_array<VerbWords>({
    {"Add", " Nothing new added.\n"},
    {"Modify", " Nothing modified\n"},
    {"Remove", " Nothing deleted\n"},
});

// At a separator, so that no name or character is cut in two.
std::string shortened(std::string text, char separator) {
  if (text.size() <= limits::kCommandLineBytes) return text;
  const std::size_t last = text.rfind(separator, limits::kCommandLineBytes - 4);
  text.resize(last == std::string::npos ? 0 : last + 1);
  return text + "...";
}

}  // namespace

void Plan::put(const Qos& qos) { add(qos, name_of(qos), qos.line); }
void Plan::put(const Account& account) { add(account, name_of(account), account.line); }
void Plan::put(const Membership& membership) { add(membership, name_of(membership), membership.line); }
void Plan::put(const User& user) { add(user, name_of(user), user.line); }
void Plan::remove(const Qos& qos) { add(Removal{name_of(qos)}, name_of(qos), qos.line); }
void Plan::remove(const Account& account) { add(Removal{name_of(account)}, name_of(account), account.line); }
void Plan::remove(const Membership& membership) {
  add(Removal{name_of(membership)}, name_of(membership), membership.line);
}
void Plan::remove(const User& user) { add(Removal{name_of(user)}, name_of(user), user.line); }

void Plan::add(Amendment amendment, ObjectName object, std::uint32_t line) {
  amendments.push_back(std::move(amendment));
  if (line != 0 && !declared) declared = {std::move(object), line};
}

void Plan::list(std::string_view heading, const std::vector<std::string>& items) {
  if (items.empty()) return;
  report += fmt::format(" {}\n", heading);
  for (const std::string& item : items) report += fmt::format("  {}\n", printable(item));
}

Result<Plan> plan_of(const Statement& statement, const Site& site) {
  if (const auto complete = check_complete(site); !complete)
    return fail(error_line(complete.error().message));
  ALLOT_TRY(check_names_exist(statement.settings, site));
  const std::size_t verb = number(statement.verb);
  auto plan = handling_of(statement.entity()).planners.at(verb)(statement, Directory(site));
  ALLOT_TRY(plan);
  if (const auto& declared = plan->declared) {
    return fail(
        error_line(fmt::format("{} is declared in {}, line {}; edit the file and run `scontrol reconfigure`",
                               object_text(declared->object), printable(site.file), declared->line)));
  }
  if (plan->amendments.empty() && statement.entity() != Entity::cluster) plan->report.clear();
  if (plan->report.empty()) plan->report = kVerbWords.at(verb).when_idle;
  return plan;
}

PolicyChange record_of(const Statement& statement, const Plan& plan) {
  return {.action = fmt::format("{} {}", kVerbWords.at(number(statement.verb)).in_record,
                                handling_of(statement.entity()).noun),
          .objects = shortened(join(plan.objects, ","), ','),
          .details = shortened(statement.details, ' ')};
}

}  // namespace allot::cli::sacctmgr
