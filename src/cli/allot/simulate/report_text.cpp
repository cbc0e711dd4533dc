#include <fmt/core.h>

#include <cmath>
#include <functional>

#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/allot/local/report.h"
#include "cli/allot/simulate/report.h"
#include "cli/allot/simulate/words.h"

namespace allot::cli {
namespace {

constexpr std::size_t kMostAccounts = 10;

std::string duration(double seconds) { return format_short_duration(Seconds{std::llround(seconds)}); }

// A column for each replay.
class Comparison {
 public:
  explicit Comparison(const std::vector<Replayed>& all) : all_(all) {}

  void add(const std::string& label, const std::function<std::string(const Replayed&)>& cell) {
    auto& row = rows_.emplace_back(1, label);
    for (const Replayed& each : all_) row.push_back(cell(each));
  }
  void add_heading(const std::string& label) {
    rows_.emplace_back();
    add(label, [](const Replayed& each) { return each.label; });
  }
  // Leaves the row out if all are zero.
  void add_count(const std::string& label, const std::function<std::uint64_t(const Replayed&)>& count) {
    if (std::any_of(all_.begin(), all_.end(), count))
      add(label, [&](const Replayed& each) { return count(each) == 0 ? "-" : std::to_string(count(each)); });
  }

  [[nodiscard]] std::string text() const {
    std::vector<std::size_t> widths(all_.size() + 1);
    for (const auto& row : rows_) {
      for (std::size_t column = 0; column < row.size(); ++column)
        widths[column] = std::max(widths[column], row[column].size());
    }
    std::string text;
    for (const auto& row : rows_) {
      if (!row.empty()) text += fmt::format("{:<{}}", row.front(), widths.front());
      for (std::size_t column = 1; column < row.size(); ++column)
        text += fmt::format("   {:>{}}", row[column], widths[column]);
      text += '\n';
    }
    return text;
  }

 private:
  const std::vector<Replayed>& all_;
  std::vector<std::vector<std::string>> rows_;
};

void add_overall(Comparison& table, const sim::Trace& trace) {
  using R = const Replayed&;
  table.add_heading("");
  table.add("Jobs run", [](R r) { return std::to_string(r.measures.overall.jobs); });
  for (const sim::Skip skip :
       {sim::Skip::too_wide, sim::Skip::too_long, sim::Skip::refused, sim::Skip::never_started}) {
    table.add_count(fmt::format("Left out: {}", words_of(skip).phrase), [&](R r) {
      return r.replay.skipped.contains(skip) && !trace.skipped.contains(skip) ? r.replay.skipped.at(skip) : 0;
    });
  }
  table.add_count("Changed to be accepted", [](R r) { return r.replay.changed_on_advice; });
  table.add_count("Preemptions", [](R r) { return r.replay.preemptions; });
  table.add("Mean bounded slowdown",
            [](R r) { return fmt::format("{:.2f}", r.measures.overall.mean_bounded_slowdown); });
  table.add("Mean wait", [](R r) { return duration(r.measures.overall.mean_s); });
  table.add("99th percentile wait", [](R r) { return duration(r.measures.overall.p99_s); });
  table.add("Longest wait", [](R r) { return duration(r.measures.overall.max_s); });
  table.add("Utilisation", [](R r) { return fmt::format("{:.1f}%", 100 * r.measures.utilisation); });
  table.add("Median forecast error", [](R r) { return duration(r.measures.forecast_error_s); });
  table.add_count("  from a sample of",
                  [](R r) { return r.measures.forecasts < r.measures.waited ? r.measures.forecasts : 0; });
  table.add("  of \"starts now\"", [](R r) { return duration(r.measures.starts_now_error_s); });
  table.add("Started within the range",
            [](R r) { return fmt::format("{:.0f}%", 100 * r.measures.within_range); });
}

// The parts with the most jobs in any replay, and that count.
template <class Key>
std::vector<std::pair<Key, std::uint64_t>> parts_of(const std::vector<Replayed>& all,
                                                    std::map<Key, sim::Waits> sim::Measures::* parts) {
  std::map<Key, std::uint64_t> jobs;
  for (const Replayed& each : all) {
    for (const auto& [key, waits] : each.measures.*parts) jobs[key] = std::max(jobs[key], waits.jobs);
  }
  return {jobs.begin(), jobs.end()};
}

template <class Key>
std::string mean_wait(const std::map<Key, sim::Waits>& parts, const Key& key) {
  const auto found = parts.find(key);
  return found == parts.end() ? "-" : duration(found->second.mean_s);
}

void add_sizes(Comparison& table, const std::vector<Replayed>& all) {
  table.add_heading("Mean wait by size");
  for (const auto& part : parts_of(all, &sim::Measures::by_size)) {
    const sim::SizeClass size = part.first;
    const std::string cpus = size.most == 1 ? "1 CPU" : fmt::format("{} to {} CPUs", size.least, size.most);
    table.add(fmt::format("{} ({})", cpus, count_of(part.second, "job")),
              [&](const Replayed& each) { return mean_wait(each.measures.by_size, size); });
  }
}

// Says how many it left out.
std::size_t add_accounts(Comparison& table, const std::vector<Replayed>& all) {
  auto accounts = parts_of(all, &sim::Measures::by_account);
  if (accounts.size() == 1 && accounts.front().first.empty()) return 0;
  std::stable_sort(accounts.begin(), accounts.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  const std::size_t left_out = accounts.size() - std::min(accounts.size(), kMostAccounts);
  accounts.resize(accounts.size() - left_out);
  table.add_heading("Mean wait by account");
  for (const auto& part : accounts) {
    table.add(fmt::format("{} ({})", part.first.empty() ? "none" : printable(part.first),
                          count_of(part.second, "job")),
              [&](const Replayed& each) { return mean_wait(each.measures.by_account, part.first); });
  }
  return left_out;
}

}  // namespace

std::string describe_skipped(const sim::Skipped& skipped) {
  std::vector<std::string> parts;
  for (const auto& [skip, count] : skipped)
    parts.push_back(fmt::format("{} {}", count, words_of(skip).phrase));
  return join(parts, ", ");
}

std::string simulation_text(const sim::Trace& trace, const std::vector<Replayed>& all) {
  const auto day = [](Instant time) { return format_instant(time).substr(0, 10); };
  const bool is_one_machine = all.front().scenario.machine == all.back().scenario.machine;
  std::string text = fmt::format("{}, from {} to {}{}.\n", count_of(trace.jobs.size(), "job"),
                                 day(trace.jobs.front().submitted), day(trace.jobs.back().submitted),
                                 is_one_machine ? ", on " + all.front().scenario.machine : "");
  if (!trace.credit.empty()) text += "The log is thanks to " + trace.credit + ".\n";
  if (!trace.skipped.empty()) text += "Records skipped: " + describe_skipped(trace.skipped) + ".\n";
  Comparison table{all};
  add_overall(table, trace);
  add_sizes(table, all);
  const std::size_t more = add_accounts(table, all);
  text += table.text();
  return more == 0 ? text : text + fmt::format("--json has {} more.\n", more);
}

}  // namespace allot::cli
