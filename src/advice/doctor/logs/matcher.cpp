#include "advice/doctor/logs/matcher.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>

#include "advice/doctor/catalogue.h"
#include "base/check.h"

namespace allot::advice {
namespace {

constexpr std::size_t kLinesAround = 3;
constexpr std::int64_t kMatcherBytes = 256 << 20;  // at most; it takes what it needs

// A log may have any bytes.
RE2::Options for_bytes() {
  RE2::Options options{RE2::Latin1};
  options.set_log_errors(false);
  options.set_max_mem(kMatcherBytes);
  return options;
}

// Compiled when it is first needed, which for most is never.
class AnyOf {
 public:
  explicit AnyOf(const std::vector<std::string>& patterns) : patterns_(&patterns) {}

  [[nodiscard]] bool is_in(std::string_view line) const {
    while (compiled_.size() < patterns_->size())
      compiled_.push_back(std::make_unique<RE2>((*patterns_)[compiled_.size()], for_bytes()));
    return std::ranges::any_of(compiled_, [&](const auto& each) { return RE2::PartialMatch(line, *each); });
  }

  [[nodiscard]] bool is_around(const Transcript& transcript, std::size_t place) const {
    for (std::size_t at = place - std::min(place, kLinesAround);
         !patterns_->empty() && at <= place + kLinesAround; ++at) {
      if (transcript.are_joined(at, place) && is_in(transcript[at])) return true;
    }
    return false;
  }

 private:
  const std::vector<std::string>* patterns_;
  mutable std::vector<std::unique_ptr<RE2>> compiled_;
};

int precedence(Gravity gravity) {
  constexpr std::array kOrder{Gravity::harmless, Gravity::notice, Gravity::fatal, Gravity::crash};
  return static_cast<int>(std::ranges::find(kOrder, gravity) - kOrder.begin());
}

}  // namespace

struct Matcher::Rule {
  const KnownProblem* problem;
  bool of_site;
  AnyOf unless{problem->unless};
  AnyOf near{problem->near};
  AnyOf unless_near{problem->unless_near};
};

struct Matcher::Signs {
  RE2::Set set{for_bytes(), RE2::UNANCHORED};
  std::vector<std::size_t> rules;  // of each
};

Matcher::Matcher(const std::vector<KnownProblem>& of_site) : signs_(std::make_unique<Signs>()) {
  for (const KnownProblem& each : of_site) rules_.push_back({&each, true});
  for (const KnownProblem& each : catalogue()) rules_.push_back({&each, false});
  std::ranges::stable_sort(rules_, {}, [](const Rule& rule) {
    return std::pair{!rule.of_site, precedence(rule.problem->gravity)};
  });
  for (std::size_t index = 0; index < rules_.size(); ++index) {
    const auto add = [&](const std::string& pattern) {
      if (signs_->set.Add(pattern, nullptr) >= 0) signs_->rules.push_back(index);
    };
    for (const std::string& text : rules_[index].problem->texts) add(RE2::QuoteMeta(text));
    std::ranges::for_each(rules_[index].problem->patterns, add);
  }
  ALLOT_CHECK(signs_->set.Compile());
}

Matcher::~Matcher() = default;

std::vector<const Matcher::Rule*> Matcher::rules_taking(const Transcript& transcript,
                                                        std::size_t place) const {
  std::vector<int> signs;
  std::vector<const Rule*> rules;
  if (!signs_->set.Match(transcript[place], &signs)) return rules;
  std::ranges::sort(signs);
  for (const int sign : signs) {
    const Rule& rule = rules_[signs_->rules[static_cast<std::size_t>(sign)]];
    if (rule.unless.is_in(transcript[place]) || rule.unless_near.is_around(transcript, place)) continue;
    if (rule.problem->near.empty() || rule.near.is_around(transcript, place)) rules.push_back(&rule);
  }
  return rules;
}

Sightings Matcher::scan(const Transcript& transcript,
                        const std::function<bool(const KnownProblem&)>& applies) const {
  std::vector<bool> is_off;
  is_off.reserve(rules_.size());
  for (const Rule& rule : rules_) is_off.push_back(rule.of_site && !applies(*rule.problem));
  Sightings found{.owners = std::vector<const KnownProblem*>(transcript.size())};
  std::map<const Rule*, std::size_t> places_in_list;
  for (std::size_t place = 0; place < transcript.size(); ++place) {
    auto rules = rules_taking(transcript, place);
    std::erase_if(rules,
                  [&](const Rule* rule) { return is_off[static_cast<std::size_t>(rule - rules_.data())]; });
    if (rules.empty()) continue;
    const Rule& rule = *rules.front();
    found.owners[place] = rule.problem;
    if (rule.problem->gravity == Gravity::harmless) continue;
    const auto [entry, is_new] = places_in_list.try_emplace(&rule, found.list.size());
    if (is_new) found.list.push_back({.problem = rule.problem, .of_site = rule.of_site});
    Sighting& sighting = found.list[entry->second];
    sighting.places.push_back(place);
    const auto hidden = std::ranges::find(rules, false, &Rule::of_site);
    if (rule.of_site && hidden != rules.end() && sighting.instead_of == nullptr)
      sighting.instead_of = (*hidden)->problem;
  }
  return found;
}

}  // namespace allot::advice
