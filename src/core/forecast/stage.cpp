#include "core/forecast/stage.h"

#include "core/plan/fences.h"

namespace allot::core {
namespace {

std::int64_t pieces_in(const Amounts& room, const Sketch& sketch) {
  const Amounts& piece = sketch.piece;
  if (!room.covers(piece)) return 0;
  if (sketch.is_spread) return 1;
  return std::min(room.cpus / piece.cpus,
                  piece.memory_mib > 0 ? room.memory_mib / piece.memory_mib : INT32_MAX);
}

Amounts amounts_of(std::int64_t pieces, const Sketch& sketch) {
  return {pieces * sketch.piece.cpus, pieces * sketch.piece.memory_mib, pieces * sketch.piece.gpus};
}

}  // namespace

Stage::Stage(const Ground& ground, Instant now)
    : ground_(ground), now_(now), spots_(ground.nodes.records().size()) {
  for (std::uint32_t index = 0; index < spots_.size(); ++index) {
    const NodeIndex node{index};
    give(node, capacity(ground.nodes.node(node)) - ground.nodes[node].held);
  }
  ground.nodes.count_looks(spots_.size());
}

void Stage::give(NodeIndex node, const Amounts& amounts) {
  Spot& own = spot(node);
  own.free += amounts;
  free_cpus_ += amounts.cpus;
  if (own.free.cpus > 0 && !std::exchange(own.is_listed, true)) vacant_.push_back(node);
}

void Stage::add_running(std::span<const Slot> layout, Stay rest) {
  likely_ends_.emplace_back(now_ + rest.likely, stints_.size());
  std::push_heap(likely_ends_.begin(), likely_ends_.end(), std::greater{});
  planned_ends_.emplace_back(now_ + std::max(rest.likely, rest.planned), stints_.size());
  stints_.push_back({slots_.size(), layout.size()});
  slots_.insert(slots_.end(), layout.begin(), layout.end());
  ground_.nodes.count_looks(2 + layout.size());
}

std::span<const Slot> Stage::slots_of(const Ending& ending) const {
  const Stint& stint = stints_[ending.second];
  return std::span{slots_}.subspan(stint.first_slot, stint.slots);
}

std::optional<Instant> Stage::next_end() const {
  return likely_ends_.empty() ? std::nullopt : std::optional{likely_ends_.front().first};
}

void Stage::go_to(Instant time) {
  now_ = time;
  while (!likely_ends_.empty() && likely_ends_.front().first <= now_) {
    std::pop_heap(likely_ends_.begin(), likely_ends_.end(), std::greater{});
    for (const Slot& slot : slots_of(likely_ends_.back())) give(slot.node, slot.amounts);
    stints_[likely_ends_.back().second].slots = 0;
    likely_ends_.pop_back();
  }
  std::erase_if(vacant_, [&](NodeIndex node) { return !(spot(node).is_listed = spot(node).free.cpus > 0); });
  ground_.nodes.count_looks(1 + (vacant_.size() / 4));
  for (const NodeIndex node : guarded_) spot(node).guarded_from = Instant::max();
  guarded_.clear();
  unguarded_.clear();
}

bool Stage::choose(const Sketch& sketch, Instant until) {
  std::vector<const Reservation*> met;
  if (sketch.fenced) {
    const Fences fences{ground_, *sketch.fenced};
    if (sketch.fenced->reservation != nullptr && !fences.time_left(now_)) return false;
    met = fences.met(now_, std::chrono::ceil<Minutes>(sketch.limit));
  }
  chosen_.clear();
  std::int64_t wanted = sketch.pieces;
  for (const NodeIndex node : vacant_) {
    ground_.nodes.count_looks(1);
    if (!has(sketch.nodes->up.members, node)) continue;
    if (!met.empty() && Fences{ground_, *sketch.fenced}.over(node, met) != nullptr) continue;
    const Spot& own = spot(node);
    const std::int64_t pieces =
        std::min(wanted, pieces_in(until > own.guarded_from ? lower(own.free, own.spare) : own.free, sketch));
    if (pieces > 0) chosen_.push_back({node, 0, amounts_of(pieces, sketch)});
    wanted -= pieces;
    if (wanted == 0) return true;
  }
  return false;
}

bool Stage::try_start(const Sketch& sketch, Stay stay) {
  const Instant until = now_ + stay.planned;
  if (sketch.pieces * sketch.piece.cpus > free_cpus_ || !choose(sketch, until)) return false;
  if (!unguarded_.empty()) {
    for (const Sketch* each : unguarded_) guard(*each);
    unguarded_.clear();
    if (!choose(sketch, until)) return false;
  }
  for (const Slot& slot : chosen_) {
    give(slot.node, -slot.amounts);
    if (until > spot(slot.node).guarded_from) spot(slot.node).spare += -slot.amounts;
  }
  add_running(chosen_, stay);
  return true;
}

// When the job would have room by the plan. Leaves what comes free until then in the spots of gathered_.
std::optional<Instant> Stage::gather_for(const Sketch& sketch) {
  const auto unsorted = planned_ends_.begin() + static_cast<std::ptrdiff_t>(sorted_);
  std::sort(unsorted, planned_ends_.end());
  std::inplace_merge(planned_ends_.begin(), unsorted, planned_ends_.end());
  std::erase_if(planned_ends_, [&](const Ending& each) { return stints_[each.second].slots == 0; });
  sorted_ = planned_ends_.size();
  ground_.nodes.count_looks(vacant_.size() + (sorted_ / 8));

  const NodeBits& members = sketch.nodes->up.members;
  std::int64_t pieces = 0;
  gathered_.clear();
  for (const NodeIndex node : vacant_) {
    if (!has(members, node)) continue;
    gathered_.push_back(node);
    pieces += pieces_in(spot(node).free, sketch);
  }
  Instant time = now_;
  for (const Ending& ending : planned_ends_) {
    if (pieces >= sketch.pieces && ending.first > time) break;
    time = ending.first;
    for (const Slot& slot : slots_of(ending)) {
      if (!has(members, slot.node)) continue;
      Spot& own = spot(slot.node);
      if (!own.is_listed && own.coming == Amounts{}) gathered_.push_back(slot.node);
      pieces -= pieces_in(own.coming + own.free, sketch);
      own.coming += slot.amounts;
      pieces += pieces_in(own.coming + own.free, sketch);
    }
  }
  ground_.nodes.count_looks(gathered_.size());
  return pieces >= sketch.pieces ? std::optional{time} : std::nullopt;
}

void Stage::guard(const Sketch& sketch) {
  const auto start = gather_for(sketch);
  // With room at once, it is a reservation that keeps the job waiting.
  std::int64_t wanted = start > now_ ? sketch.pieces : 0;
  for (const NodeIndex node : gathered_) {
    Spot& own = spot(node);
    const Amounts room = std::exchange(own.coming, {}) + own.free;
    const std::int64_t pieces = std::min(wanted, pieces_in(room, sketch));
    wanted -= pieces;
    if (pieces == 0 || own.guarded_from != Instant::max()) continue;
    own.guarded_from = *start;
    own.spare = room - amounts_of(pieces, sketch);
    guarded_.push_back(node);
  }
}

}  // namespace allot::core
