#include "cli/sacctmgr/change/settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/strings.h"
#include "cli/sacctmgr/change/values.h"
#include "cli/sacctmgr/vocabulary.h"

namespace allot::cli::sacctmgr {
namespace {

using Entities = unsigned;

constexpr Entities only(Entity entity) { return 1U << static_cast<unsigned>(entity); }

constexpr Entities kAccount = only(Entity::account);
constexpr Entities kQos = only(Entity::qos);
constexpr Entities kUser = only(Entity::user);
constexpr Entities kMembers = kUser | only(Entity::group);
constexpr Entities kAssociations = kAccount | kMembers | only(Entity::cluster);

constexpr std::string_view kException = "Exception";

struct Clause {
  std::string_view word;  // the whole of it
  std::string_view key;
  Operator how = Operator::assign;
  std::string_view value;
};

Clause clause_of(std::string_view word) {
  const auto [key, value] = cut(word, '=');
  Clause clause{word, key, Operator::assign, value.value_or("")};
  if (key.ends_with('+')) clause.how = Operator::add;
  if (key.ends_with('-')) clause.how = Operator::remove;
  if (clause.how != Operator::assign) clause.key.remove_suffix(1);
  return clause;
}

Result<> check_assigns(const Clause& clause) {
  if (clause.how == Operator::assign) return {};
  return fail("+= and -= are for the lists QOS, Preempt and Flags; give the new value with =");
}

template <auto kMember, auto kParse>
Result<> value(const Clause& clause, Settings& settings) {
  ALLOT_TRY(check_assigns(clause));
  auto parsed = kParse(clause.value);
  ALLOT_TRY(parsed);
  (settings.*kMember).emplace(std::move(*parsed));
  return {};
}

template <auto kMember, auto kRead>
Result<> list(const Clause& clause, Settings& settings) {
  return kRead(clause.how, clause.value, settings.*kMember);
}

template <auto kMember>
Result<> words(const Clause& clause, Settings& settings) {
  ALLOT_TRY(check_assigns(clause));
  return accounting::adds_to(settings.*kMember)(clause.value);
}

Result<std::uint32_t> parse_priority(std::string_view text) { return parse_number(text, 0); }

Result<> end_exception(const Clause& clause, Settings& settings) {
  if (!clears(clause.value)) return fail("-1 ends an exception; one is granted as in ExceptionMaxWall=14-0");
  settings.ends_exception = true;
  return {};
}

struct Key {
  std::string_view name;
  std::size_t least_letters = 0;
  Entities entities = 0;
  Result<> (*read)(const Clause&, Settings&) = nullptr;  // null for what allot does not have
  std::string_view instead;                              // of that
  bool add_only = false;
};

// The first that a word abbreviates, of those that the entity has, is taken.
constexpr auto kKeys = std::to_array<Key>({
    {"Accounts", 2, kMembers, words<&Settings::accounts>, "", true},
    {"Accounts", 2, kAccount, words<&Settings::names>, "", true},
    {"Acct", 4, kMembers, words<&Settings::accounts>, "", true},
    {"AdminLevel", 2, kUser, nullptr, "the site file names the administrators"},
    {"Blocked", 3, kUser, value<&Settings::blocked, parse_block>},
    {"Clusters", 1, kAccount | kMembers, words<&Settings::clusters>, "", true},
    {"DefaultAccount", 8, kUser, value<&Settings::default_account, parse_name>},
    {"DefaultQOS", 8, kAssociations, value<&Settings::default_qos, parse_name>},
    {"DefaultWCKey", 8, kUser, nullptr, "use accounts"},
    {"Description", 1, kAccount | kQos, value<&Settings::description, parse_text>},
    {"Exception", 9, kUser, end_exception},
    {"ExceptionUntil", 10, kUser, value<&Settings::exception_until, parse_until>},
    {"FairShare", 1, kAssociations, value<&Settings::shares, parse_shares>},
    {"Flags", 2, kQos, list<&Settings::flags, read_flags>},
    {"GraceTime", 3, kQos, value<&Settings::grace, parse_grace>},
    {"LimitFactor", 6, kQos, nullptr, "set the limits themselves"},
    {"Names", 1, kAssociations | kQos, words<&Settings::names>, "", true},
    {"NewName", 3, kUser, nullptr, "add the new user and delete the old"},
    {"Organization", 1, kAccount, value<&Settings::organization, parse_text>},
    {"Parent", 4, kAccount, value<&Settings::parent, parse_name>},
    {"Partitions", 4, kMembers, nullptr, "a membership holds in all, and AllowAccounts closes a partition"},
    {"Preempt", 7, kQos, list<&Settings::preempts, read_names>},
    {"PreemptMode", 8, kQos, value<&Settings::preempt_mode, parse_preempt_mode>},
    {"Priority", 3, kQos, value<&Settings::priority, parse_priority>},
    {"Priority", 3, kAssociations, nullptr, "only a QOS has one, and an account has Fairshare"},
    {"QOSLevel", 1, kAssociations, list<&Settings::qos, read_names>},
    {"RawUsage", 4, kAssociations | kQos, nullptr, "usage cannot be reset, and decays by itself"},
    {"Shares", 1, kAssociations, value<&Settings::shares, parse_shares>},
    {"Until", 2, kMembers, value<&Settings::until, parse_until>},
    {"UsageFactor", 6, kQos, value<&Settings::usage_factor, parse_usage_factor>},
    {"Users", 1, kUser, words<&Settings::names>, "", true},
    {"WCKeys", 1, kUser, nullptr, "use accounts"},
});

// Slurm's complaint, and then the cause.
tl::unexpected<Error> bad_value(const Clause& clause, std::string_view name, const Error& cause) {
  std::string slurms = error_line(fmt::format("Invalid value for {} ({})", name, printable(clause.value)));
  if (name == "MaxWall") slurms = " Bad MaxWall time format: " + printable(clause.word);
  if (name == "PreemptMode") slurms = " Bad Preempt Mode given: " + printable(clause.word);
  return fail(slurms + '\n' + error_line(cause.message));
}

// To clear what is never set asks for what is the case.
Result<> refuse_unless_cleared(const Clause& clause, std::string_view name, std::string_view instead) {
  if (clears(clause.value)) return {};
  return fail(error_line(fmt::format("{} is not supported; {}", name, instead)));
}

tl::unexpected<Error> unknown_option(const Clause& clause, Entities entity) {
  std::vector<std::string_view> names{"GrpJobs",   "GrpSubmit", "GrpTRES", "MaxJobs",
                                      "MaxSubmit", "MaxTRES",   "MaxWall"};
  for (const Key& key : kKeys) {
    if ((key.entities & entity) != 0 && key.read != nullptr && !key.add_only) names.push_back(key.name);
  }
  std::string text =
      " Unknown option: " + printable(clause.word) + "\n Use keyword 'where' to modify condition";
  if (const auto meant = closest_word(clause.key, names))
    text += '\n' + error_line(fmt::format("did you mean {}?", *meant));
  return fail(text);
}

Result<> read_limit(const Clause& clause, const LimitKey& key, std::vector<LimitEdit>& edits) {
  if (!key.place) {
    return refuse_unless_cleared(
        clause, key.column.title,
        "there are limits on time, jobs and TRES, such as MaxWall, MaxJobs and GrpTRES");
  }
  const auto parsed = check_assigns(clause).and_then([&] { return parse_limit(*key.place, clause.value); });
  if (!parsed) return bad_value(clause, key.column.title, parsed.error());
  edits.insert(edits.end(), parsed->begin(), parsed->end());
  return {};
}

bool has_scope(const LimitKey& key, LimitName::Scope scope) { return key.place && key.place->scope == scope; }

// "ExceptionMaxWall" and its like. Null for any other word.
const LimitKey* find_exception(std::string_view word) {
  const LimitKey* key =
      starts_with_ignoring_case(word, kException) ? find_limit(word.substr(kException.size())) : nullptr;
  if (key == nullptr) return nullptr;
  return has_scope(*key, LimitName::Scope::per_job) || has_scope(*key, LimitName::Scope::per_user) ? key
                                                                                                   : nullptr;
}

}  // namespace

accounting::Words ListEdit::applied_to(accounting::Words list) const {
  if (replaces) list.clear();
  for (const std::string& name : added) {
    if (std::find(list.begin(), list.end(), name) == list.end()) list.push_back(name);
  }
  for (const std::string& name : removed) std::erase(list, name);
  return list;
}

std::string ListEdit::text() const {
  accounting::Words items;
  for (const std::string& name : added) items.push_back(replaces ? name : '+' + name);
  for (const std::string& name : removed) items.push_back('-' + name);
  std::sort(items.begin(), items.end());
  return join(items, ",");
}

Result<> read_setting(std::string_view word, Verb verb, Entity entity, Settings& settings) {
  const Clause clause = clause_of(word);
  if (word.find('=') == std::string_view::npos) return unknown_option(clause, only(entity));
  for (const Key& key : kKeys) {
    if ((key.entities & only(entity)) == 0 || (key.add_only && verb != Verb::add)) continue;
    if (!abbreviates(clause.key, key.name, key.least_letters)) continue;
    if (key.read == nullptr) return refuse_unless_cleared(clause, key.name, key.instead);
    const auto done = key.read(clause, settings);
    return done ? done : bad_value(clause, key.name, done.error());
  }
  if (const LimitKey* key = find_exception(clause.key); key != nullptr && entity == Entity::user) {
    return read_limit(clause, *key, settings.exception);
  }
  const LimitKey* key = find_limit(clause.key);
  if (key == nullptr || (entity != Entity::qos && has_scope(*key, LimitName::Scope::per_account))) {
    return unknown_option(clause, only(entity));
  }
  return read_limit(clause, *key, settings.limits);
}

manual::Names setting_keys(Entity entity) {
  return manual::names_of(kKeys, &Key::name, [=](const Key& key) {
    return key.read != nullptr && (key.entities & only(entity)) != 0;
  });
}

}  // namespace allot::cli::sacctmgr
