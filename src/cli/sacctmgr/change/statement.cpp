#include "cli/sacctmgr/change/statement.h"

#include <fmt/core.h>

#include "base/text/strings.h"

namespace allot::cli::sacctmgr {
namespace {

std::string_view verb_name(Verb verb) {
  if (verb == Verb::add) return "add";
  return verb == Verb::modify ? "modify" : "delete";
}

bool can_change(Verb verb, Entity entity) {
  if (entity == Entity::cluster) return verb != Verb::remove;
  return entity != Entity::association && entity != Entity::transaction && entity != Entity::tres;
}

tl::unexpected<Error> no_entity(Verb verb, std::optional<Entity> entity) {
  std::string text = fmt::format(
      "No valid entity in {} command\n"
      R"(Input line must include "Account", "Group", "QOS", or "User")",
      verb_name(verb));
  if (entity == Entity::association) {
    text += '\n' + error_line(fmt::format("name an association as in: sacctmgr {} user NAME account=NAME",
                                          verb_name(verb)));
  }
  return fail(text);
}

bool has_value(std::string_view word) { return word.find('=') != std::string_view::npos; }

Result<> read_addition(Arguments words, Statement& statement) {
  for (const std::string& word : words) {
    if (has_value(word)) {
      ALLOT_TRY(read_setting(word, Verb::add, statement.entity(), statement.settings));
    } else if (!equals_ignoring_case(word, "set") && !equals_ignoring_case(word, "where")) {
      ALLOT_TRY(accounting::adds_to(statement.settings.names)(word));
    }
  }
  return {};
}

// An unset variable in a script must not turn one object into all.
Result<> read_condition(const std::string& word, Statement& statement) {
  if (accounting::unquoted_list(cut(word, '=').second.value_or(word)).empty()) {
    return fail(error_line(fmt::format("the condition '{}' names nothing", printable(word))));
  }
  auto read = statement.selection.read(word);
  if (read || statement.verb != Verb::modify) return read;
  return fail(read.error().message + "\n Use keyword 'set' to modify value");
}

Result<> read_change(Arguments words, Statement& statement) {
  bool setting = false;
  bool any_setting = false;
  for (const std::string& word : words) {
    if (equals_ignoring_case(word, "where")) {
      setting = false;
    } else if (equals_ignoring_case(word, "set") && statement.verb == Verb::modify) {
      setting = true;
    } else if (setting) {
      ALLOT_TRY(read_setting(word, statement.verb, statement.entity(), statement.settings));
      any_setting = true;
    } else {
      ALLOT_TRY(read_condition(word, statement));
    }
  }
  if (statement.verb == Verb::modify) {
    return any_setting ? Result<>{} : fail(" You didn't give me anything to set");
  }
  const Selection& selection = statement.selection;
  const std::size_t vacuous = selection.values_of(&Record::cluster) != nullptr ? 1 : 0;
  if (selection.conditions.size() == vacuous) return fail(" No conditions given to remove, not executing.");
  return {};
}

}  // namespace

Result<Statement> parse_statement(Verb verb, Arguments words) {
  const auto entity = entity_of(words);
  if (!entity || !can_change(verb, *entity)) return no_entity(verb, entity);
  words = words.subspan(1);
  Statement statement{verb, {*entity}};
  ALLOT_TRY(verb == Verb::add ? read_addition(words, statement) : read_change(words, statement));
  std::vector<std::string> details(words.begin(), words.end());
  std::erase_if(details, [](const std::string& word) { return !has_value(word); });
  statement.details = join(details, " ");
  return statement;
}

}  // namespace allot::cli::sacctmgr
