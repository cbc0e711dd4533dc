// The part of job_spelling.h that reads and writes dependencies.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "base/text/strings.h"
#include "model/limits.h"
#include "words/job_spelling.h"

namespace allot {
namespace {

using Kind = Condition::Kind;

struct KindName {
  std::string_view name;
  Kind kind;
};
constexpr auto kKindNames = std::to_array<KindName>({
    {"after", Kind::after},
    {"afterany", Kind::after_any},
    {"afterok", Kind::after_ok},
    {"afternotok", Kind::after_not_ok},
    {"aftercorr", Kind::after_corresponding},
    {"singleton", Kind::singleton},
    {"afterburstbuffer", Kind::after_any},  // there is never anything to stage out
});

// Unlike split(), this keeps empty pieces.
std::vector<std::string_view> pieces(std::string_view text, char separator) {
  std::vector<std::string_view> all;
  for (std::optional<std::string_view> rest = text; rest;) {
    std::tie(all.emplace_back(), rest) = cut(*rest, separator);
  }
  return all;
}

std::string_view name_of(Kind kind) {
  const auto* entry = std::ranges::find(kKindNames, kind, &KindName::kind);
  return entry != kKindNames.end() ? entry->name : "unknown";
}

Result<Kind> parse_kind(std::string_view word) {
  std::vector<std::string_view> names;
  for (const auto& entry : kKindNames) {
    if (equals_ignoring_case(word, entry.name)) return entry.kind;
    names.push_back(entry.name);
  }
  const auto closest = closest_word(word, names);
  return fail(fmt::format("\"{}\" is not a kind of dependency; write {}", printable(word),
                          closest.value_or("after, afterany, afterok, afternotok, aftercorr or singleton")));
}

// Collects conditions, each once.
class Conditions {
 public:
  Result<> add(const Condition& condition) {
    if (!seen_.emplace(condition.kind, condition.job, condition.task, condition.delay).second) return {};
    if (list_.size() == limits::kDependencies) {
      return fail(fmt::format("a job may have at most {} dependencies", limits::kDependencies));
    }
    list_.push_back(condition);
    return {};
  }

  // "12", "12_3+10" or "12_[1-3]".
  Result<> add_target(Kind kind, std::string_view text) {
    const auto [job_text, delay_text] = cut(trim(text), '+');
    if (job_text.empty()) {
      return fail(fmt::format("a job id is missing after \"{}:\"; is a variable empty?", name_of(kind)));
    }
    if (job_text.starts_with("Submitted"))
      return fail("that is sbatch's whole reply; --parsable prints only the id");
    const auto target = parse_job_selector(job_text);
    ALLOT_TRY(target);
    const auto delay = delay_text ? parse_u32(*delay_text) : 0;
    if (!delay) return fail(fmt::format("\"+{}\" is not a number of minutes", printable(*delay_text)));
    Condition condition{.kind = kind, .job = target->job, .delay = Minutes{*delay}};
    if (!target->tasks) return add(condition);
    for (const std::uint32_t task : target->tasks->values()) {
      condition.task = task;
      ALLOT_TRY(add(condition));
    }
    return {};
  }

  // "afterok:1:2", "singleton" or "12".
  Result<> add_term(std::string_view text) {
    text = trim(text.ends_with(')') ? cut(text, '(').first : text);
    if (text.empty()) return fail("a condition is missing beside a ',' or a '?'; is a variable empty?");
    if (text.front() >= '0' && text.front() <= '9') return add_target(Kind::after_any, text);
    const auto [word, targets] = cut(text, ':');
    const auto kind = parse_kind(word);
    ALLOT_TRY(kind);
    if (*kind == Kind::singleton) return targets ? fail("singleton takes no job id") : add({.kind = *kind});
    for (const auto target : pieces(targets.value_or(""), ':')) ALLOT_TRY(add_target(*kind, target));
    return {};
  }

  [[nodiscard]] std::vector<Condition> take() { return std::move(list_); }

 private:
  std::vector<Condition> list_;
  std::set<std::tuple<Kind, JobId, std::optional<std::uint32_t>, Minutes>> seen_;
};

// Splits at ',' and '?', but not inside "12_[1,3]".
std::vector<std::string_view> dependency_terms(std::string_view text) {
  std::vector<std::string_view> terms;
  std::size_t start = 0;
  bool in_brackets = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[' || text[at] == ']') in_brackets = text[at] == '[';
    if (in_brackets || (text[at] != ',' && text[at] != '?')) continue;
    terms.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  terms.push_back(text.substr(start));
  return terms;
}

}  // namespace

Result<Dependency> parse_dependency(std::string_view text) {
  if (text.empty() || text == "0") return Dependency{};
  Conditions conditions;
  for (const auto term : dependency_terms(text)) ALLOT_TRY(conditions.add_term(term));
  // As in Slurm, one '?' makes alternatives of them all.
  return Dependency{conditions.take(), text.find('?') != std::string_view::npos};
}

std::string format_dependency(const Dependency& dependency, DependencyStyle style) {
  std::string text;
  for (const Condition& condition : dependency.conditions) {
    if (!text.empty()) text += dependency.any_suffices ? '?' : ',';
    text += name_of(condition.kind);
    if (condition.kind != Kind::singleton) text += fmt::format(":{}", number(condition.job));
    if (condition.task) text += fmt::format("_{}", *condition.task);
    if (condition.whole_array && style == DependencyStyle::with_states) text += "_*";
    if (condition.delay > Minutes{0}) text += fmt::format("+{}", condition.delay.count());
    if (style == DependencyStyle::with_states) text += condition.failed ? "(failed)" : "(unfulfilled)";
  }
  return text;
}

}  // namespace allot
