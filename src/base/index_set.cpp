#include "base/index_set.h"

#include <algorithm>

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
  if (other.size() < size()) return other.intersection(*this);
  IndexSet common;
  for_each_value(runs_, [&](auto value) {
    if (other.contains(value)) common.append(value);
  });
  return common;
}

IndexSet IndexSet::without(const IndexSet& other) const {
  IndexSet rest;
  if (other.size() == 1) {  // every start of an array task, so it must not walk the array
    rest = *this;
    rest.erase(other.front());
    return rest;
  }
  for_each_value(runs_, [&](auto value) {
    if (!other.contains(value)) rest.append(value);
  });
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

void IndexSet::erase(std::uint32_t value) {
  if (!contains(value)) return;
  auto position = run_reaching(value);
  const Run run = *position;
  position = runs_.erase(position);
  if (value < run.last) position = runs_.insert(position, {value + run.step, run.last, run.step});
  if (value > run.first) runs_.insert(position, {run.first, value - run.step, run.step});
}

std::vector<IndexSet::Run>::const_iterator IndexSet::run_reaching(std::uint32_t value) const {
  return std::partition_point(runs_.begin(), runs_.end(), [&](const Run& run) { return run.last < value; });
}

}  // namespace allot
