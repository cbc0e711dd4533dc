#include "base/index_set.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "base/check.h"

namespace allot {
namespace {

void for_each_value(const std::vector<IndexSet::Run>& runs, auto&& visit) {
  for (const auto& run : runs) {
    for (std::uint64_t value = run.first; value <= run.last; value += run.step) {
      visit(static_cast<std::uint32_t>(value));
    }
  }
}

using Run = IndexSet::Run;

// The members of `run` from `low` to `high`.
std::optional<Run> clip(const Run& run, std::int64_t low, std::int64_t high) {
  const std::int64_t step = run.step;
  const std::int64_t first =
      run.first + (std::max<std::int64_t>(low - run.first, 0) + step - 1) / step * step;
  const std::int64_t limit = std::min<std::int64_t>(high, run.last);
  if (first > limit) return std::nullopt;
  return Run{static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(limit - (limit - first) % step),
             run.step};
}

// The members of both. The first of them is within as many of the wider steps as the narrower is long.
std::optional<Run> common(const Run& a, const Run& b) {
  if (a.step < b.step) return common(b, a);
  const auto overlap = clip(a, b.first, b.last);
  if (!overlap) return std::nullopt;
  const std::uint64_t step = std::lcm<std::uint64_t, std::uint64_t>(a.step, b.step);
  for (std::uint64_t value = overlap->first; value <= overlap->last && value - overlap->first < step;
       value += a.step) {
    if ((value - b.first) % b.step != 0) continue;
    const std::uint64_t last = overlap->last - (overlap->last - value) % step;
    return Run{static_cast<std::uint32_t>(value), static_cast<std::uint32_t>(last),
               last == value ? 1 : static_cast<std::uint32_t>(step)};
  }
  return std::nullopt;
}

}  // namespace

IndexSet IndexSet::of(std::vector<std::uint32_t> values) {
  std::sort(values.begin(), values.end());
  IndexSet set;
  for (const auto value : values) {
    if (set.empty() || set.back() != value) set.append(value);
  }
  return set;
}

IndexSet IndexSet::range(std::uint32_t first, std::uint32_t last, std::uint32_t step) {
  ALLOT_CHECK(first <= last && step > 0);
  IndexSet set;
  set.runs_.push_back({first, last - (last - first) % step, step});
  return set;
}

std::uint64_t IndexSet::size() const {
  std::uint64_t total = 0;
  for (const auto& run : runs_) total += run.size();
  return total;
}

bool IndexSet::contains(std::uint32_t value) const {
  const auto run = run_reaching(value);
  return run != runs_.end() && run->first <= value && (value - run->first) % run->step == 0;
}

std::vector<std::uint32_t> IndexSet::values() const {
  std::vector<std::uint32_t> all;
  all.reserve(size());
  for_each_value(runs_, [&](auto value) { all.push_back(value); });
  return all;
}

IndexSet IndexSet::intersection(const IndexSet& other) const {
  if (other.runs_.size() < runs_.size()) return other.intersection(*this);
  IndexSet both;
  for (const Run& run : runs_) {
    for (const Run& theirs : other.runs_across(run)) both.append(common(run, theirs));
  }
  return both;
}

IndexSet IndexSet::without(const IndexSet& other) const {
  IndexSet rest;
  for (const Run& run : runs_) {
    std::int64_t next = run.first;
    for (const Run& theirs : other.runs_across(run)) {
      const auto gone = common(run, theirs);
      if (!gone) continue;
      rest.append(clip(run, next, std::int64_t{gone->first} - 1));
      rest.append_between(*gone, run.step);
      next = std::int64_t{gone->last} + 1;
    }
    rest.append(clip(run, next, run.last));
  }
  return rest;
}

std::string IndexSet::to_string() const {
  using std::to_string;
  if (runs_.size() == 1 && runs_[0].step > 1 && runs_[0].size() > 2) {
    return to_string(front()) + '-' + to_string(back()) + ':' + to_string(runs_[0].step);
  }
  std::vector<Run> spans;
  const auto add = [&](std::uint32_t first, std::uint32_t last) {
    if (!spans.empty() && spans.back().last + 1 == first) {
      spans.back().last = last;
    } else {
      spans.push_back({first, last});
    }
  };
  for (const auto& run : runs_) {
    if (run.step == 1) {
      add(run.first, run.last);
    } else {
      for_each_value({run}, [&](auto value) { add(value, value); });
    }
  }
  std::string text;
  for (const auto& span : spans) {
    if (!text.empty()) text += ',';
    text += to_string(span.first);
    if (span.last != span.first) text += '-' + to_string(span.last);
  }
  return text;
}

bool IndexSet::valid() const {
  const auto malformed = [](const Run& run) {
    return run.step == 0 || run.first > run.last || (run.last - run.first) % run.step != 0;
  };
  const auto overlapping = [](const Run& a, const Run& b) { return a.last >= b.first; };
  return std::none_of(runs_.begin(), runs_.end(), malformed) &&
         std::adjacent_find(runs_.begin(), runs_.end(), overlapping) == runs_.end();
}

bool operator==(const IndexSet& a, const IndexSet& b) {
  return a.size() == b.size() && a.intersection(b).size() == a.size();
}

void IndexSet::append(std::uint32_t value) {
  if (!runs_.empty()) {
    Run& run = runs_.back();
    if (run.first == run.last) run.step = value - run.last;
    if (value - run.last == run.step) {
      run.last = value;
      return;
    }
  }
  runs_.push_back({value, value});
}

// After three values the last run has their step, whatever came before.
void IndexSet::append(const std::optional<Run>& run) {
  if (!run) return;
  for (std::uint32_t index = 0; index < std::min<std::uint64_t>(run->size(), 3); ++index) {
    append(run->first + index * run->step);
  }
  runs_.back().last = run->last;
}

void IndexSet::append_between(const Run& posts, std::uint32_t step) {
  if (posts.first == posts.last || posts.step == step) return;
  if (posts.step - step == step) return append(Run{posts.first + step, posts.last - step, posts.step});
  for (std::uint32_t post = posts.first; post < posts.last; post += posts.step) {
    append(Run{post + step, post + posts.step - step, step});
  }
}

std::span<const IndexSet::Run> IndexSet::runs_across(const Run& run) const {
  const auto first = run_reaching(run.first);
  return {first, std::find_if(first, runs_.end(), [&](const Run& each) { return each.first > run.last; })};
}

std::vector<IndexSet::Run>::const_iterator IndexSet::run_reaching(std::uint32_t value) const {
  return std::partition_point(runs_.begin(), runs_.end(), [&](const Run& run) { return run.last < value; });
}

}  // namespace allot
