#include "core/fit/constraint.h"

#include <algorithm>

#include "base/text/strings.h"

namespace allot::core {
namespace {

constexpr int kDeepestNesting = 16;
constexpr std::string_view kPunctuation = "&,|()[]*";

// NOLINTBEGIN(misc-no-recursion): kDeepestNesting bounds it
class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  [[nodiscard]] Result<FeatureTest> whole() {
    auto test = sequence(0);
    if (test && !rest_.empty()) return unexpected_here();
    return test;
  }
  [[nodiscard]] std::vector<std::string> take_features() { return std::move(features_); }

 private:
  [[nodiscard]] bool take(char wanted) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[nodiscard]] std::string_view word() {
    const std::string_view found = rest_.substr(0, rest_.find_first_of(kPunctuation));
    rest_.remove_prefix(found.size());
    return trim(found);
  }

  [[nodiscard]] tl::unexpected<Error> unexpected_here() const {
    if (rest_.empty())
      return fail("the constraint ends too early: a feature or a closing bracket is missing");
    return fail("the constraint cannot go on with \"" + std::string(rest_) + '"');
  }

  [[nodiscard]] Result<FeatureTest> sequence(int depth) {
    if (depth > kDeepestNesting)
      return fail("the constraint has too many levels of parentheses; the limit is " +
                  std::to_string(kDeepestNesting));
    FeatureTest row;
    for (bool after_or = false;;) {
      auto part = item(depth);
      ALLOT_TRY(part);
      part->after_or = after_or;
      row.parts.push_back(std::move(*part));
      after_or = take('|');
      if (!after_or && !take('&') && !take(',')) return row;
    }
  }

  [[nodiscard]] Result<FeatureTest> item(int depth) {
    auto test = operand(depth);
    if (!test || !take('*')) return test;
    test->count = parse_u32(word()).value_or(0);
    if (test->count == 0) return fail("a count after * in a constraint must be 1 or more");
    return test;
  }

  [[nodiscard]] Result<FeatureTest> operand(int depth) {
    const bool bracketed = take('[');
    if (bracketed || take('(')) {
      auto inner = sequence(depth + 1);
      ALLOT_TRY(inner);
      if (!take(bracketed ? ']' : ')')) return unexpected_here();
      inner->bracketed = bracketed;
      return inner;
    }
    const std::string_view name = word();
    if (name.empty()) return unexpected_here();
    return FeatureTest{.feature = features_.emplace_back(name)};
  }

  std::string_view rest_;
  std::vector<std::string> features_;
};

// Whether it speaks of one node at a time.
bool is_plain(const FeatureTest& test) {
  return !test.bracketed && test.count == 0 && std::all_of(test.parts.begin(), test.parts.end(), is_plain);
}
// NOLINTEND(misc-no-recursion)

bool has_or(const FeatureTest& row) {
  return std::any_of(row.parts.begin(), row.parts.end(),
                     [](const FeatureTest& part) { return part.after_or; });
}

Result<> require_plain_parts(const FeatureTest& test) {
  if (!test.bracketed && std::all_of(test.parts.begin(), test.parts.end(), is_plain)) return {};
  return fail("counts and square brackets cannot stand inside parentheses or other brackets of a constraint");
}

Result<> add_alternatives(Constraint& constraint, FeatureTest row) {
  if (!constraint.alternatives.empty()) return fail("a constraint can have only one [a|b]");
  for (FeatureTest& part : row.parts) {
    if (!is_plain(part)) return fail("the alternatives of [a|b] cannot have counts or square brackets");
    if (part.after_or || constraint.alternatives.empty()) constraint.alternatives.emplace_back();
    part.after_or = false;
    constraint.alternatives.back().parts.push_back(std::move(part));
  }
  return {};
}

Result<> add_part(Constraint& constraint, FeatureTest part) {
  ALLOT_TRY(require_plain_parts(part));
  (part.count > 0 ? constraint.counted : constraint.each_node.parts).push_back(std::move(part));
  return {};
}

Result<> add_brackets(Constraint& constraint, FeatureTest row) {
  if (row.count > 0) return fail("a count goes inside the square brackets of a constraint, as in [a*2&b*1]");
  if (has_or(row)) return add_alternatives(constraint, std::move(row));
  for (FeatureTest& part : row.parts) ALLOT_TRY(add_part(constraint, std::move(part)));
  return {};
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): kDeepestNesting bounds it
bool FeatureTest::passes(const std::vector<std::string>& features) const {
  if (!feature.empty()) return std::find(features.begin(), features.end(), feature) != features.end();
  bool so_far = true;
  for (const FeatureTest& part : parts) {
    if (part.after_or != so_far) so_far = part.passes(features);
  }
  return so_far;
}

std::uint64_t Constraint::counted_nodes() const {
  std::uint64_t nodes = 0;
  for (const FeatureTest& test : counted) nodes += test.count;
  return nodes;
}

Result<Constraint> parse_constraint(std::string_view text) {
  if (trim(text).empty()) return Constraint{};
  Parser parser{text};
  auto row = parser.whole();
  ALLOT_TRY(row);
  if (has_or(*row) && !is_plain(*row)) return fail("counts and square brackets can be joined only by &");
  Constraint constraint{.features = parser.take_features()};
  for (FeatureTest& part : row->parts) {
    const auto add = part.bracketed ? add_brackets : add_part;
    ALLOT_TRY(add(constraint, std::move(part)));
  }
  return constraint;
}

Constraint both(Constraint first, const Constraint& second) {
  first.each_node = {.parts = {std::move(first.each_node), second.each_node}};
  first.counted.insert(first.counted.end(), second.counted.begin(), second.counted.end());
  first.features.insert(first.features.end(), second.features.begin(), second.features.end());
  if (second.alternatives.empty()) return first;
  if (first.alternatives.empty()) first.alternatives.emplace_back();
  std::vector<FeatureTest> pairs;
  for (const FeatureTest& one : first.alternatives) {
    for (const FeatureTest& other : second.alternatives) pairs.push_back({.parts = {one, other}});
  }
  first.alternatives = std::move(pairs);
  return first;
}

}  // namespace allot::core
