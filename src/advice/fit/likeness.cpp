#include "advice/fit/likeness.h"

#include <algorithm>
#include <array>

#include "base/text/strings.h"

namespace allot::advice {
namespace {

// The names that jobs get when nobody has named them, and which so say nothing.
constexpr auto kBlankNames = std::to_array<std::string_view>(
    {"wrap", "sbatch", "interactive", "no-shell", "bash", "sh", "python", "python3"});

std::string_view arguments_of(const JobLabels& labels) {
  return cut(labels.command, ' ').second.value_or("");
}

// "scale-4" and "scale-16" are one name.
std::string without_digits(std::string name) {
  std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
  return name;
}

}  // namespace

Likeness likeness(const Job& a, const Job& b) {
  if (a.user() != b.user()) return Likeness::none;
  if (a.submission->id == b.submission->id) return Likeness::same_work;
  const JobRequest& one = a.request();
  const JobRequest& other = b.request();
  const bool have_prints = one.labels.script && other.labels.script;
  const bool is_blank = std::ranges::count(kBlankNames, one.name) > 0;
  if (have_prints && one.labels.script->exact == other.labels.script->exact) {
    const bool same_arguments = arguments_of(one.labels) == arguments_of(other.labels);
    if (one.name == other.name || (same_arguments && without_digits(one.name) == without_digits(other.name)))
      return Likeness::same_work;
  }
  if (one.name != other.name || is_blank) return Likeness::none;
  return !have_prints || one.labels.script->loose == other.labels.script->loose ? Likeness::same_work
                                                                                : Likeness::same_name;
}

}  // namespace allot::advice
