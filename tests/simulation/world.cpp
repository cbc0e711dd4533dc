#include "world.h"

#include <bit>

namespace allot::simulation {
namespace {

// A hundred times what a trial needs.
constexpr std::uint64_t kMostActions = 1'000'000;

std::vector<const Occasion*>& occasions() {
  static std::vector<const Occasion*> all;
  return all;
}

}  // namespace

Occasion::Occasion(Kind of_kind, std::string_view called)
    : kind(of_kind), name(called), index(occasions().size()) {
  occasions().push_back(this);
}

const std::vector<const Occasion*>& Occasion::all() { return occasions(); }

void World::after(Millis delay, std::function<void()> action) {
  agenda_.emplace(now_ + std::max(delay, Millis{0}), std::move(action));
}

void World::run() {
  for (std::uint64_t actions = 0; !is_over_ && !result.failure && !agenda_.empty(); ++actions) {
    if (actions == kMostActions) return fail(Checker::drain, "the cluster never comes to rest");
    const auto next = agenda_.extract(agenda_.begin());
    now_ = next.key();
    next.mapped()();
  }
}

Millis World::span_up_to(Millis most) {
  const auto count = static_cast<std::uint32_t>(most.count());
  return Millis{dice.from(1, count >> dice.below(std::bit_width(count)))};
}

// By its name, since the order of all() is the linker's.
bool World::allows(const Occasion& fault) const {
  constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
  std::uint64_t hash = trial.seed;
  for (const char letter : fault.name)
    hash = (hash ^ (hash >> 29) ^ static_cast<std::uint8_t>(letter)) * kOdd;
  return has_faults_ && (hash >> 32) % 3 != 0;
}

bool World::strikes(const Occasion& fault, std::size_t one_in, std::string_view where) {
  if (!dice.one_in(one_in) || !allows(fault)) return false;
  count(fault, where);
  return true;
}

void World::count(const Occasion& occasion, std::string_view where) {
  ++result.counts[occasion.index];
  say(where, "{}{}", occasion.kind == Occasion::Kind::fault ? "FAULT: " : "", occasion.name);
}

void World::add_to_trace(std::string_view who, std::string_view text) {
  result.trace.push_back(fmt::format("{:10.3f}  {:<10}  {}", in_seconds(now_ - start_), who, text));
}

std::string name_of(RunId run) { return fmt::format("{}/{}", number(run.job), run.attempt); }

}  // namespace allot::simulation
