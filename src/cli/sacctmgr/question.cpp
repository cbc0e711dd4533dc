#include "cli/sacctmgr/question.h"

#include <algorithm>
#include <array>

#include "base/text/strings.h"

namespace allot::cli::sacctmgr {
namespace {

using Member = std::string Record::*;

template <class Meaning>
struct Keyword {
  std::string_view name;
  std::size_t least_letters = 0;
  Meaning meaning;
};

template <class Meaning, std::size_t kCount>
std::optional<Meaning> look_up(std::string_view word, const std::array<Keyword<Meaning>, kCount>& keywords) {
  for (const auto& keyword : keywords) {
    if (abbreviates(word, keyword.name, keyword.least_letters)) return keyword.meaning;
  }
  return std::nullopt;
}

constexpr auto kEntities = std::to_array<Keyword<Entity>>({
    {"accounts", 2, Entity::account},
    {"acct", 4, Entity::account},
    {"associations", 2, Entity::association},
    {"clusters", 2, Entity::cluster},
    {"qos", 1, Entity::qos},
    {"tres", 3, Entity::tres},
    {"users", 1, Entity::user},
});

constexpr auto kConditions = std::to_array<Keyword<Member>>({
    {"accounts", 2, &Record::account},
    {"acct", 4, &Record::account},
    {"adminlevel", 2, &Record::admin_level},
    {"clusters", 1, &Record::cluster},
    {"defaultaccount", 8, &Record::default_account},
    {"descriptions", 1, &Record::description},
    {"ids", 1, &Record::id},
    {"organizations", 1, &Record::organization},
    {"parents", 4, &Record::parent_name},
    {"partitions", 3, &Record::partition},
    {"qoslevel", 1, &Record::qos},
    {"types", 2, &Record::type},
    {"users", 1, &Record::user},
});

enum class Switch : std::uint8_t { associations, coordinators, tree, only_defaults, changes_nothing };

// Nothing is ever deleted, and there are neither limits nor nested accounts to show or to hide.
constexpr auto kSwitches = std::to_array<Keyword<Switch>>({
    {"withassoc", 5, Switch::associations},
    {"withcoordinators", 5, Switch::coordinators},
    {"tree", 4, Switch::tree},
    {"onlydefaults", 5, Switch::only_defaults},
    {"where", 5, Switch::changes_nothing},
    {"withdeleted", 5, Switch::changes_nothing},
    {"withsubaccounts", 5, Switch::changes_nothing},
    {"wolimits", 3, Switch::changes_nothing},
    {"woplimits", 4, Switch::changes_nothing},
    {"wopinfo", 4, Switch::changes_nothing},
});

// What a bare word is compared with.
Member key_of(Entity entity) {
  switch (entity) {
    case Entity::account: return &Record::account;
    case Entity::association: return &Record::id;
    case Entity::cluster: return &Record::cluster;
    case Entity::qos: return &Record::name;
    case Entity::tres: return &Record::type;
    case Entity::user: break;
  }
  return &Record::user;
}

std::optional<Member> member_named(std::string_view word, Entity entity) {
  if (abbreviates(word, "names", 1)) return entity == Entity::tres ? &Record::name : key_of(entity);
  return look_up(word, kConditions);
}

void add_condition(Question& question, Member member, std::string_view list) {
  auto& conditions = question.conditions;
  auto same = std::find_if(conditions.begin(), conditions.end(),
                           [&](const Condition& condition) { return condition.member == member; });
  if (same == conditions.end()) same = conditions.insert(same, {member});
  for (std::string& value : accounting::unquoted_list(list)) same->values.push_back(std::move(value));
}

// What decides the fields, once all words are read.
struct Look {
  accounting::Words format;
  bool with_coordinators = false;
  bool as_tree = false;
};

void read_bare_word(const std::string& word, Question& question, Look& look) {
  const auto meaning = look_up(word, kSwitches);
  if (!meaning) add_condition(question, key_of(question.entity), word);
  if (meaning == Switch::associations) question.with_associations = true;
  if (meaning == Switch::only_defaults) question.only_defaults = true;
  if (meaning == Switch::coordinators) look.with_coordinators = true;
  if (meaning == Switch::tree) look.as_tree = true;
}

Result<> read_word(const std::string& word, Question& question, Look& look) {
  const std::size_t equals = word.find('=');
  if (equals == std::string::npos) {
    read_bare_word(word, question, look);
    return {};
  }
  const std::string key = word.substr(0, equals);
  const std::string value = word.substr(equals + 1);
  if (abbreviates(key, "format", 1)) return accounting::adds_to(look.format)(value);
  const auto member = member_named(key, question.entity);
  if (!member) return fail(" Unknown condition: " + printable(word));
  add_condition(question, *member, value);
  return {};
}

}  // namespace

bool Question::selects(const Record& record) const {
  if (only_defaults && (record.user.empty() || record.account != record.default_account)) return false;
  return std::all_of(conditions.begin(), conditions.end(), [&](const Condition& condition) {
    const std::string& value = record.*condition.member;
    return condition.values.empty() ? value.empty() : accounting::allows(condition.values, value);
  });
}

Result<Question> parse_question(std::span<const std::string> words, bool with_associations) {
  const auto entity = words.empty() ? std::nullopt : look_up(words.front(), kEntities);
  if (!entity) {
    return fail(
        "No valid entity in list command\n"
        R"(Input line must include "Account", "Association", "Cluster", "QOS", "TRES", or "User")");
  }
  Question question{.entity = *entity, .with_associations = with_associations};
  Look look;
  for (const std::string& word : words.subspan(1)) ALLOT_TRY(read_word(word, question, look));
  if (look.format.empty()) {
    look.format = accounting::unquoted_list(
        default_format(*entity, question.with_associations, look.with_coordinators));
  }
  auto fields = fields_named(look.format, look.as_tree);
  ALLOT_TRY(fields);
  question.fields = std::move(*fields);
  return question;
}

}  // namespace allot::cli::sacctmgr
