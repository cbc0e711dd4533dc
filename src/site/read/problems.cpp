// [problems.NAME].
#include <fmt/core.h>
#include <re2/re2.h>

#include "base/text/strings.h"
#include "site/bounds.h"
#include "site/read/parts.h"
#include "site/text/amounts.h"
#include "site/text/moments.h"
#include "site/text/names.h"

namespace allot::site {
namespace {

constexpr std::size_t kShortestText = 4;

Parsed<std::string> fragment(std::string_view text) {
  if (text.size() > bounds::kTextBytes)
    return mistake(fmt::format("it is over {} bytes", bounds::kTextBytes), "give only the telling part");
  if (trim(text).empty()) return mistake("it is empty", "remove it");
  if (printable(trim(text)) != trim(text))
    return mistake("it has a line break or a control character", "give a part of one line");
  return std::string(trim(text));
}

Parsed<std::string> log_text(std::string_view text) {
  if (trim(text).size() >= kShortestText) return fragment(text);
  return mistake(in_quotes(text) + " would be found in any log", "give more of the line");
}

Parsed<std::string> pattern(std::string_view text) {
  ALLOT_TRY(fragment(text));
  RE2::Options options{RE2::Latin1};
  options.set_log_errors(false);
  const RE2 compiled{text, options};
  if (!compiled.ok())
    return mistake("this is not a pattern: " + compiled.error(), "for plain words, use the key text");
  if (compiled.ProgramSize() > bounds::kPatternSteps)
    return mistake("the pattern is too large", "repeat less");
  if (RE2::PartialMatch("", compiled))
    return mistake("it would be found in any line", "give more of the line");
  return std::string(text);
}

// Unlike other prose, this may quote a pipeline.
Parsed<std::string> sentences(std::string_view text) {
  std::string line{trim(with_unix_line_ends(text))};
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  const auto words = split(line, ' ');
  return fragment(join({words.begin(), words.end()}, " "));
}

template <class Enum>
auto word_of(std::vector<std::string_view> words) {
  return [words = std::move(words)](std::string_view text) {
    return one_of(text, words).map([](std::size_t index) { return static_cast<Enum>(index); });
  };
}

// One value or a list. A comma is part of the text here.
template <class Out, class Parse>
void read_each(Section& section, std::string_view key, std::vector<Out>& out, const Parse& parse) {
  const Value* given = section.find(key);
  if (given == nullptr) return;
  if (given->items.size() > bounds::kSignsPerProblem)
    return section.refuse(*given,
                          {fmt::format("there are more than {}", bounds::kSignsPerProblem), "give fewer"});
  for (const Value& item : given->kind == Value::Kind::list ? given->items : std::vector{*given}) {
    if (Out value; section.take(item, value, parse)) out.push_back(std::move(value));
  }
}

void read_signs(Section& section, KnownProblem& problem) {
  read_each(section, "text", problem.texts, log_text);
  read_each(section, "pattern", problem.patterns, pattern);
  section.read("symptom", problem.symptom,
               word_of<Symptom>({"out-of-memory", "leak", "time-limit", "hang", "idle-cpus", "idle-gpus"}));
  read_each(section, "unless", problem.unless, pattern);
  read_each(section, "near", problem.near, pattern);
  read_each(section, "unless_near", problem.unless_near, pattern);
  section.read("catchable", problem.catchable, flag);
  read_each(section, "exit_codes", problem.exit_codes, count);
  section.read_names("explains", problem.explains, simple_name);
  for (const auto* key : {"text", "pattern", "unless", "near", "unless_near", "catchable", "kind"})
    section.refuse_both("symptom", key);
  if (!section.has("pattern") && !section.has("symptom"))
    section.require("text", R"(text = "a part of the line in the log", or symptom = "leak")");
}

void read_scope(Section& section, KnownProblem& problem) {
  Draft& draft = section.draft();
  section.read_names("partitions", problem.partitions, simple_name, &draft.partitions);
  section.read_names("features", problem.features, simple_name);
  for (const std::string& feature : problem.features) {
    const auto has_it = [&](const Node& node) { return std::ranges::count(node.features, feature) > 0; };
    if (draft.nodes_in_doubt || std::ranges::any_of(draft.site.nodes, has_it)) continue;
    draft.findings.warning(section.place("features"), "no node has the feature " + in_quotes(feature),
                           "check its spelling, since no job can meet this problem there");
  }
  section.read_names("programs", problem.programs, fragment);
  section.read_names("modules", problem.modules, fragment);
  const auto at = [&](DayEdge edge) {
    return [&draft, edge](std::string_view text) { return moment(text, draft.calendar, edge); };
  };
  section.read("since", problem.since, at(DayEdge::start));
  section.read("until", problem.until, at(DayEdge::end));
}

}  // namespace

void read_problems(Section& top) {
  top.read_named("problems", simple_name, bounds::kProblems, [](const std::string& name, Section& section) {
    KnownProblem problem{.name = name};
    section.read("kind", problem.gravity, word_of<Gravity>({"fatal", "crash", "warning", "harmless"}));
    read_signs(section, problem);
    read_scope(section, problem);
    section.read("cause", problem.cause, sentences);
    section.read("remedy", problem.remedy, sentences);
    if (problem.gravity != Gravity::harmless) {
      section.require("cause", R"(cause = "What has gone wrong, in a sentence.")");
      section.require("remedy", R"(remedy = "What to do about it.")");
    }
    section.draft().site.problems.push_back(std::move(problem));
  });
}

}  // namespace allot::site
