#include "cli/sacctmgr/vocabulary.h"

#include <algorithm>
#include <array>

#include "base/text/strings.h"

namespace allot::cli::sacctmgr {
namespace {

using manual::Command;
using manual::Names;

constexpr std::array kChangeable{Entity::account, Entity::user, Entity::group, Entity::qos};

Names operator+(Names first, const Names& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// What an entity's name, or a key, stands before.
Offer offer_after(std::string_view word) {
  const auto is_among = [&](std::string_view words) {
    return std::ranges::count(split(words, ' '), to_lower(word)) > 0;
  };
  if (is_among("accounts acct defaultaccount parent parents")) return Offer::accounts;
  if (is_among("qos qoslevel defaultqos preempt")) return Offer::qos;
  if (is_among("users actors")) return Offer::users;
  if (is_among("groups")) return Offer::groups;
  return is_among("format") ? Offer::fields : Offer::nothing;
}

Command entity_word(std::string_view name, const Names& keys, const Names& bare) {
  Command word = manual::keyword(name, offer_after(name));
  for (const std::string_view key : keys) word.children.push_back(manual::key(key, offer_after(key)));
  for (const std::string_view each : bare) word.children.push_back(manual::bare_setting(each));
  return word;
}

Command question(std::string_view verb) {
  Command word = manual::keyword(verb);
  for (const std::string_view name : entity_names())
    word.children.push_back(entity_word(name, condition_keys() + Names{"format"}, switch_names()));
  return word;
}

Command change(std::string_view verb) {
  Command word = manual::keyword(verb);
  for (const std::string_view name : entity_names()) {
    const Entity entity = entity_of(std::array{std::string(name)}).value();
    if (std::ranges::count(kChangeable, entity) > 0)
      word.children.push_back(entity_word(name, setting_keys(entity) + limit_keys(), {"set", "where"}));
  }
  return word;
}

}  // namespace

void add_vocabulary(Command& sacctmgr, const Names& changes) {
  using manual::terms_of;
  sacctmgr.children = {question("show"), question("list")};
  for (const std::string_view verb : changes) sacctmgr.children.push_back(change(verb));
  Names keys;
  for (const Entity entity : kChangeable) keys = keys + setting_keys(entity);
  sacctmgr.tables = {{"commands", terms_of(Names{"show", "list"} + changes)},
                     {"entities", terms_of(entity_names())},
                     {"keys", terms_of(keys)},
                     {"limits", terms_of(limit_keys())},
                     {"conditions", terms_of(condition_keys())},
                     {"switches", terms_of(switch_names())},
                     {"own-fields", terms_of(field_names())},
                     {manual::kFields, terms_of(field_names() + limit_keys())}};
}

}  // namespace allot::cli::sacctmgr
