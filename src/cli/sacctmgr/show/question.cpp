#include "cli/sacctmgr/show/question.h"

#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/sacctmgr/vocabulary.h"

namespace allot::cli::sacctmgr {
namespace {

// Null for a word that changes nothing: what was deleted is gone, and parents are shown at no cost.
constexpr auto kSwitches = std::to_array<Keyword<bool Question::*>>({
    {"withassoc", 5, &Question::with_associations},
    {"withcoordinators", 5, &Question::with_coordinators},
    {"withsubaccounts", 5, &Question::with_subaccounts},
    {"tree", 4, &Question::as_tree},
    {"onlydefaults", 5, &Question::only_defaults},
    {"wolimits", 3, &Question::own_limits_only},
    {"woplimits", 4, &Question::own_limits_only},
    {"wopinfo", 4, &Question::own_limits_only},
    {"where", 5, nullptr},
    {"withdeleted", 5, nullptr},
});

Result<> read_instant(std::string_view text, std::optional<Instant>& instant) {
  const auto parsed = parse_instant(text, wall_clock(), Lean::past);
  if (!parsed) return fail(error_line(parsed.error().message));
  instant = *parsed;
  return {};
}

Result<> read_word(std::string_view word, Question& question, accounting::Words& format) {
  if (const auto member = look_up(word, kSwitches)) {
    if (*member != nullptr) question.*(*member) = true;
    return {};
  }
  const auto [key, value] = cut(word, '=');
  if (value && abbreviates(key, "format", 1)) return accounting::adds_to(format)(*value);
  if (value && question.selection.entity == Entity::transaction) {
    if (abbreviates(key, "start", 1)) return read_instant(*value, question.window.since);
    if (abbreviates(key, "end", 1)) return read_instant(*value, question.window.until);
  }
  return question.selection.read(word);
}

}  // namespace

Result<Question> parse_question(Arguments words, bool with_associations) {
  const auto entity = entity_of(words);
  if (!entity) {
    return fail(
        "No valid entity in list command\n"
        R"(Input line must include "Account", "Association", "Cluster", "Group", "QOS", "Transaction", )"
        R"("TRES", or "User")");
  }
  Question question{.selection = {*entity}, .with_associations = with_associations};
  accounting::Words format;
  for (const std::string& word : words.subspan(1)) ALLOT_TRY(read_word(word, question, format));
  if (format.empty()) {
    format = accounting::unquoted_list(
        default_format(*entity, question.with_associations, question.with_coordinators));
  }
  auto fields = fields_named(format, question.as_tree);
  ALLOT_TRY(fields);
  question.fields = std::move(*fields);
  return question;
}

manual::Names switch_names() { return manual::names_of(kSwitches, &Keyword<bool Question::*>::name); }

}  // namespace allot::cli::sacctmgr
