#include "cli/sacctmgr/selection.h"

#include <set>

#include "base/text/strings.h"
#include "cli/sacctmgr/vocabulary.h"

namespace allot::cli::sacctmgr {
namespace {

constexpr auto kConditions = std::to_array<Keyword<Cell>>({
    {"accounts", 2, &Record::account},
    {"acct", 4, &Record::account},
    {"actions", 4, &Record::action},
    {"actors", 4, &Record::actor},
    {"adminlevel", 2, &Record::admin_level},
    {"clusters", 1, &Record::cluster},
    {"defaultaccount", 8, &Record::default_account},
    {"defaultqos", 8, &Record::default_qos},
    {"descriptions", 1, &Record::description},
    {"groups", 3, &Record::group},
    {"ids", 1, &Record::id},
    {"organizations", 1, &Record::organization},
    {"parents", 4, &Record::parent_name},
    {"partitions", 3, &Record::partition},
    {"preemptmode", 8, &Record::preempt_mode},
    {"qoslevel", 1, &Record::qos},
    {"types", 2, &Record::type},
    {"users", 1, &Record::user},
});

std::optional<Cell> cell_named(std::string_view word, Entity entity) {
  if (abbreviates(word, "names", 1)) return entity == Entity::tres ? &Record::name : key_of(entity);
  const auto cell = look_up(word, kConditions);
  // These name the entity itself, in records that have no such cell.
  if (entity == Entity::qos && cell == &Record::qos) return key_of(entity);
  if (entity == Entity::transaction && (cell == &Record::user || cell == &Record::account))
    return key_of(entity);
  return cell;
}

bool meets(const Record& record, const Selection::Condition& condition) {
  const std::string& text = record.*condition.cell;
  if (condition.values.empty()) return text.empty();
  if (condition.cell != &Record::qos && condition.cell != &Record::objects) {
    return accounting::allows(condition.values, text);
  }
  const auto items = split(text, ',');
  return std::any_of(items.begin(), items.end(),
                     [&](std::string_view item) { return accounting::allows(condition.values, item); });
}

}  // namespace

Cell key_of(Entity entity) {
  switch (entity) {
    case Entity::account: return &Record::account;
    case Entity::association: return &Record::id;
    case Entity::cluster: return &Record::cluster;
    case Entity::group: return &Record::group;
    case Entity::qos: return &Record::name;
    case Entity::transaction: return &Record::objects;
    case Entity::tres: return &Record::type;
    case Entity::user: break;
  }
  return &Record::user;
}

Result<> Selection::read(std::string_view word) {
  const auto [key, values] = cut(word, '=');
  const auto cell = values ? cell_named(key, entity) : key_of(entity);
  if (!cell) return fail(" Unknown condition: " + printable(word));
  add(*cell, accounting::unquoted_list(values.value_or(word)));
  return {};
}

void Selection::add(Cell cell, const accounting::Words& values) {
  auto same = std::find_if(conditions.begin(), conditions.end(),
                           [&](const Condition& condition) { return condition.cell == cell; });
  if (same == conditions.end()) same = conditions.insert(same, {cell});
  same->values.insert(same->values.end(), values.begin(), values.end());
}

const accounting::Words* Selection::values_of(Cell cell) const {
  for (const Condition& condition : conditions) {
    if (condition.cell == cell) return &condition.values;
  }
  return nullptr;
}

bool Selection::selects(const Record& record) const {
  return std::all_of(conditions.begin(), conditions.end(),
                     [&](const Condition& condition) { return meets(record, condition); });
}

std::vector<Record> Selection::among(std::vector<Record> records) const {
  std::erase_if(records, [&](const Record& record) { return !selects(record); });
  return records;
}

std::vector<Record> Selection::holders_in(const Directory& directory) const {
  const Cell key = key_of(entity);
  std::set<std::string> by_association;
  for (const Record& record : among(association_records(directory, Inheritance::shown))) {
    by_association.insert(record.*key);
  }
  auto records = entity == Entity::user ? user_records(directory) : account_records(directory);
  std::erase_if(records, [&](const Record& record) {
    return !selects(record) && !by_association.contains(record.*key);
  });
  return records;
}

manual::Names condition_keys() { return manual::names_of(kConditions, &Keyword<Cell>::name); }

}  // namespace allot::cli::sacctmgr
