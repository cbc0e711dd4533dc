#include "site/findings.h"

#include <fmt/core.h>

#include "base/text/strings.h"
#include "base/text/utf8.h"
#include "site/bounds.h"

namespace allot::site {

using Severity = Finding::Severity;

tl::unexpected<Mistake> mistake(std::string message, std::string fix) {
  return tl::make_unexpected(Mistake{std::move(message), std::move(fix)});
}

std::string in_quotes(std::string_view text) {
  const std::string_view shown = whole_characters(text, 80);
  return fmt::format("\"{}{}\"", shown, shown.size() < text.size() ? "..." : "");
}

void Findings::error(Place place, std::string_view message, std::string_view fix) {
  add({Severity::error, place.line, place.column, printable(message), printable(fix)}, errors_);
}

void Findings::warning(Place place, std::string_view message, std::string_view fix) {
  add({Severity::warning, place.line, place.column, printable(message), printable(fix)}, warnings_);
}

bool Findings::full() const { return errors_ >= bounds::kFindings; }

void Findings::add(Finding finding, std::size_t& count) {
  const auto same = [&](const Finding& each) {
    return each.line == finding.line && each.column == finding.column && each.message == finding.message;
  };
  if (std::any_of(kept_.begin(), kept_.end(), same)) return;
  if (++count <= bounds::kFindings) kept_.push_back(std::move(finding));
}

std::vector<Finding> Findings::in_order() const {
  std::vector<Finding> sorted = kept_;
  std::stable_sort(sorted.begin(), sorted.end(), [](const Finding& a, const Finding& b) {
    return Place{a.line, a.column} < Place{b.line, b.column};
  });
  if (const std::size_t more = errors_ + warnings_ - kept_.size(); more > 0) {
    sorted.push_back({Severity::warning, 0, 0, fmt::format("{} more findings are not shown", more),
                      "mend these, and check again"});
  }
  return sorted;
}

std::string describe(std::string_view path, const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& each : findings) {
    text += printable(path);
    if (each.line > 0) text += fmt::format(":{}:{}", each.line, each.column);
    text += fmt::format(": {}: {}{}{}\n", each.severity == Severity::error ? "error" : "warning",
                        each.message, each.fix.empty() ? "" : "; ", each.fix);
  }
  return text;
}

}  // namespace allot::site
