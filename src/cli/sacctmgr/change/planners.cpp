#include "cli/sacctmgr/change/planners.h"

#include <fmt/core.h>

#include <set>

#include "base/text/strings.h"
#include "cli/common/accounts_of_host.h"

namespace allot::cli::sacctmgr {
namespace {

constexpr std::size_t kLongestName = 64;

bool is_unix(Entity entity) { return entity == Entity::user || entity == Entity::group; }

// The same names as a site file takes.
Result<> check_name(std::string_view name, Entity entity) {
  if (is_unix(entity) && name.starts_with('@')) {
    return fail(error_line("a group is added with no @, as in: sacctmgr add group NAME account=NAME"));
  }
  const std::string_view marks = is_unix(entity) ? "_-.@\\$" : "_-.";
  const auto allowed = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || marks.find(c) != std::string_view::npos;
  };
  if (name.size() <= kLongestName && std::all_of(name.begin(), name.end(), allowed) && name[0] != '-' &&
      name[0] != '.') {
    return {};
  }
  return fail(error_line(fmt::format(
      "'{}' cannot be a name; begin with a letter or digit, and use at most {} of a-z, 0-9 and {}",
      printable(name.substr(0, 2 * kLongestName)), kLongestName, marks)));
}

std::string_view noun_of(Entity entity) {
  switch (entity) {
    case Entity::account: return "account";
    case Entity::cluster: return "cluster";
    case Entity::group: return "group";
    case Entity::qos: return "qos";
    default: return "user";
  }
}

}  // namespace

Result<std::vector<std::string>> names_to_add(const Statement& statement) {
  const Entity entity = statement.entity();
  if (statement.settings.names.empty()) return fail(fmt::format(" Need name of {} to add.", noun_of(entity)));
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const std::string& typed : statement.settings.names) {
    ALLOT_TRY(check_name(typed, entity));
    std::string name = is_unix(entity) ? unix_spelling(typed, entity) : to_lower(typed);
    if (seen.insert(name).second) names.push_back(std::move(name));
  }
  return names;
}

std::string unix_spelling(const std::string& name, Entity entity) {
  if (entity == Entity::group) {
    const auto group = find_group(name);
    return group ? group_name(*group) : to_lower(name);
  }
  const auto user = find_user(name);
  return user ? user_name(*user) : to_lower(name);
}

Result<> apply(const Settings& settings, Entitlement& own, const Entitlement& above) {
  if (settings.qos) {
    own.qos = settings.qos->applied_to(usable_qos(inherited(own, above)));
    if (own.qos.empty() && !settings.qos->replaces) {
      return fail(
          error_line("that would leave an association with no QOS; grant another in the same command"));
    }
  }
  own.shares = settings.shares.value_or(own.shares);
  own.default_qos = settings.default_qos.value_or(own.default_qos);
  for (const LimitEdit& edit : settings.limits) edit.apply(own.limits);
  return {};
}

std::string entitlement_lines(const Settings& settings, std::string_view parent) {
  Limits limits;
  for (const LimitEdit& edit : settings.limits) edit.apply(limits);
  std::string lines;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) lines += fmt::format("  {:13} = {}\n", name, value);
  };
  if (settings.shares) add("Fairshare", std::to_string(*settings.shares));
  for (const std::string_view name : {"GrpJobs", "GrpSubmitJobs", "GrpTRES", "MaxJobs", "MaxSubmitJobs",
                                      "MaxTRES", "MaxTRESPU", "MaxWall"}) {
    add(name, limit_text(limits, *find_limit(name)));
  }
  add("Parent", parent);
  if (settings.qos) add("QOS", settings.qos->text());
  add("DefQOS", settings.default_qos.value_or(""));
  return lines;
}

}  // namespace allot::cli::sacctmgr
