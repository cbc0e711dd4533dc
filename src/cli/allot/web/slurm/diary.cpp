#include "cli/allot/web/slurm/diary.h"

namespace allot::cli::dashboard {
namespace {

using overview::NodeLook;

constexpr std::size_t kMostEntries = 400;
constexpr Seconds kPeriodAlone{10};
constexpr Minutes kLongestPeriod{5};  // after a longer pause, there is a gap
constexpr std::uint64_t kWhole = 100;

}  // namespace

void Diary::note(const Present& present) {
  const Instant now = std::chrono::floor<Seconds>(present.roster.time);
  const overview::Floor& floor = present.premises->floor;
  const auto looks = overview::looks_of({now, floor, present.nodes, present.roster.queue, {}});
  Entry entry{{now, now + kPeriodAlone}, present.roster.queue.load()};
  entry.nodes.reserve(looks.size());
  for (std::size_t place = 0; place < looks.size(); ++place) {
    const wire::NodeState& node = present.nodes[place];
    const slurm::NodeVitals& vitals = present.vitals[place];
    entry.nodes.push_back({looks[place], vitals.load_hundredths && vitals.free_memory_mib,
                           static_cast<std::uint16_t>(node.allocated_gpus), node.allocated_cpus,
                           static_cast<std::uint32_t>(node.allocated_memory_mib),
                           static_cast<std::uint32_t>(vitals.load_hundredths.value_or(0)),
                           static_cast<std::uint32_t>(vitals.free_memory_mib.value_or(0))});
  }
  const std::lock_guard lock{mutex_};
  if (premises_ &&
      !std::ranges::equal(premises_->floor.site().nodes, floor.site().nodes, {}, &Node::name, &Node::name))
    entries_.clear();
  premises_ = present.premises;
  while (!entries_.empty() && entries_.back().window.start >= now) entries_.pop_back();
  if (!entries_.empty() && now - entries_.back().window.start <= kLongestPeriod)
    entries_.back().window.end = now;
  entries_.push_back(std::move(entry));
  if (entries_.size() > kMostEntries) thin_out();
}

// Every other entry of the older half goes.
void Diary::thin_out() {
  std::vector<Entry> kept;
  for (std::size_t at = 0; at < entries_.size(); ++at) {
    if (at % 2 == 0 || at >= entries_.size() / 2) {
      kept.push_back(std::move(entries_[at]));
    } else if (kept.back().window.end == entries_[at].window.start) {
      kept.back().window.end = entries_[at].window.end;
    }
  }
  entries_ = std::move(kept);
}

void Diary::add_to(HistoryPoint& point, const Node& node, const Glimpse& glimpse) {
  const NodeLook look = glimpse.look;
  const bool is_out = look == NodeLook::down || look == NodeLook::drained || look == NodeLook::booting;
  (look == NodeLook::off ? point.nodes_off : is_out ? point.nodes_out : point.nodes_up) += kWhole;
  point.cpus += kWhole * node.cpus();
  point.allocated_cpus += kWhole * glimpse.cpus;
  point.gpus += kWhole * node.gpus.size();
  point.allocated_gpus += kWhole * glimpse.gpus;
  point.memory_mib += node.memory_mib;
  point.allocated_memory_mib += glimpse.memory_mib;
  if (!glimpse.is_measured || look == NodeLook::off) return;
  point.load = point.load.value_or(0) + glimpse.load_hundredths;
  point.available_memory_mib = point.available_memory_mib.value_or(0) + glimpse.free_memory_mib;
}

HistorySeries Diary::series(std::optional<std::uint32_t> place, Instant since) const {
  const std::lock_guard lock{mutex_};
  HistorySeries series;
  if (!premises_ || place >= premises_->floor.site().nodes.size()) return series;
  const overview::Floor::Places places =
      place ? overview::Floor::Places{*place} : premises_->floor.compute_nodes();
  for (const Entry& entry : entries_) {
    if (entry.window.end <= since) continue;
    HistoryPoint point{.time = entry.window.start,
                       .period = std::chrono::floor<Seconds>(entry.window.end - entry.window.start),
                       .running_jobs = entry.load.running,
                       .pending_jobs = entry.load.pending};
    for (const std::uint32_t each : places)
      add_to(point, premises_->floor.site().nodes[each], entry.nodes[each]);
    series.points.push_back(point);
  }
  return series;
}

}  // namespace allot::cli::dashboard
