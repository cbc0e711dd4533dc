#include "cli/sacctmgr/keywords.h"

#include "base/text/strings.h"
#include "cli/sacctmgr/vocabulary.h"

namespace allot::cli::sacctmgr {
namespace {

constexpr auto kEntities = std::to_array<Keyword<Entity>>({
    {"accounts", 2, Entity::account},
    {"acct", 4, Entity::account},
    {"associations", 2, Entity::association},
    {"clusters", 2, Entity::cluster},
    {"groups", 2, Entity::group},
    {"qos", 1, Entity::qos},
    {"transactions", 3, Entity::transaction},
    {"txn", 2, Entity::transaction},
    {"tres", 3, Entity::tres},
    {"users", 1, Entity::user},
});

}  // namespace

bool abbreviates(std::string_view word, std::string_view keyword, std::size_t least) {
  return word.size() >= least && starts_with_ignoring_case(keyword, word);
}

std::optional<Entity> entity_of(Arguments words) {
  return words.empty() ? std::nullopt : look_up(words.front(), kEntities);
}

std::string error_line(std::string_view message) { return std::string("sacctmgr: error: ").append(message); }

manual::Names entity_names() { return manual::names_of(kEntities, &Keyword<Entity>::name); }

}  // namespace allot::cli::sacctmgr
