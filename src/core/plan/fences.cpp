#include "core/plan/fences.h"

#include "model/site/occurrences.h"

namespace allot::core {
namespace {

using std::chrono::days;

// Every weekly gap comes round twice in this time, and so at least once with no clock change in it.
constexpr days kFortnight{15};
constexpr days kWeek{7};

// Over three weeks, so that the middle one's gaps are whole.
void append_nominal_hours(const WeeklyHours& hours, std::vector<std::pair<Seconds, Seconds>>& spans) {
  for (int day = 0; day < 3 * kWeek.count(); ++day) {
    if ((hours.days >> (day % kWeek.count()) & 1U) == 0) continue;
    spans.emplace_back(days{day} + hours.from, days{hours.until <= hours.from ? day + 1 : day} + hours.until);
  }
}

}  // namespace

std::optional<Window> Fences::next(const Reservation& reservation, Instant time) const {
  return next_occurrence(reservation, ground_.rules->calendar(), time);
}

std::vector<const Reservation*> Fences::met(Instant start, std::optional<Minutes> limit) const {
  std::vector<const Reservation*> found;
  for (const Reservation* each : terms_.barriers) {
    const auto stretch = next(*each, start);
    if (stretch && (!limit || stretch->start <= start + *limit)) found.push_back(each);
  }
  return found;
}

const Reservation* Fences::over(NodeIndex node, const std::vector<const Reservation*>& met) const {
  const auto found = std::find_if(met.begin(), met.end(),
                                  [&](const Reservation* each) { return ground_.nodes.is_in(*each, node); });
  return found == met.end() ? nullptr : *found;
}

std::optional<Minutes> Fences::time_left(Instant start) const {
  const Reservation& own = *terms_.reservation;
  const auto stretch = next(own, start);
  if (!stretch || stretch->start > start) return std::nullopt;
  // Owners' hours are for starting jobs. Those may run on into the night, when the nodes are anybody's.
  if (own.weekly || !own.end) return Minutes::max();
  const Minutes left = std::chrono::ceil<Minutes>(stretch->end - start);
  // Rounded up, the stay would touch a reservation that follows directly.
  const bool is_followed = met(start, left).size() > met(start, left - Minutes{1}).size();
  return is_followed && left > Minutes{1} ? left - Minutes{1} : left;
}

void Fences::append_openings(Instant after, std::vector<Instant>& moments) const {
  std::vector<Instant> anchors{after};
  for (const Reservation* each : terms_.barriers) {
    if (each->end > after) anchors.push_back(*each->end);
  }
  if (terms_.reservation != nullptr && terms_.reservation->start > after)
    anchors.push_back(terms_.reservation->start);
  moments.insert(moments.end(), anchors.begin(), anchors.end());
  const auto append_hours = [&](const Reservation& reservation, Instant Window::* edge) {
    if (!reservation.weekly) return;
    for (const Instant anchor : anchors) {
      for (auto hours = next(reservation, anchor); hours && hours->start < anchor + kFortnight;
           hours = next(reservation, hours->end)) {
        moments.push_back(std::max(after, *hours.*edge));
      }
    }
  };
  for (const Reservation* each : terms_.barriers) append_hours(*each, &Window::end);
  if (terms_.reservation != nullptr) append_hours(*terms_.reservation, &Window::start);
}

Rejection Fences::wait_for(const Reservation& reservation, Instant now) const {
  const auto stretch = next(reservation, now);
  return {.cause = reservation.maintenance ? Cause::maintenance : Cause::nodes_reserved,
          .outlook = Outlook::not_now,
          .allowed = stretch ? static_cast<std::uint64_t>(unix_seconds(stretch->end)) : 0,
          .subject = reservation.name};
}

std::optional<std::pair<Minutes, const Reservation*>> Fences::longest_gap(NodeIndex node) const {
  std::vector<std::pair<Seconds, Seconds>> spans;
  const Reservation* blamed = nullptr;
  for (const Reservation* each : terms_.barriers) {
    if (!each->weekly || each->end || !ground_.nodes.is_in(*each, node)) continue;
    append_nominal_hours(*each->weekly, spans);
    blamed = each;
  }
  if (spans.empty()) return std::nullopt;
  std::sort(spans.begin(), spans.end());
  Seconds longest{0};
  Seconds taken_until = spans.front().second;
  for (const auto& [from, until] : spans) {
    if (from >= kWeek) longest = std::max(longest, from - taken_until);
    taken_until = std::max(taken_until, until);
  }
  return std::pair{std::chrono::ceil<Minutes>(longest), blamed};
}

std::optional<Instant> next_boundary(const Rules& rules, Instant now) {
  Instant first = Instant::max();
  for (const Reservation& each : rules.site().reservations) {
    if (each.end > now) first = std::min(first, *each.end);
    if (const auto stretch = next_occurrence(each, rules.calendar(), now)) {
      first = std::min(first, stretch->start > now ? stretch->start : stretch->end);
    }
  }
  return first == Instant::max() ? std::nullopt : std::optional{first};
}

}  // namespace allot::core
