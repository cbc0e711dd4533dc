// Why the jobs that were examined must wait, and the room that is booked for the first of them.
#pragma once

#include "core/plan/options.h"
#include "core/queue/plan.h"
#include "core/queue/queue.h"

namespace allot::core {

struct Booking {
  Opening opening;
  Line line = Line::ordinary;
  std::optional<Opening> guarantee;  // its room if every prediction fails
  const Partition* partition = nullptr;
  Tallies::Keys tallies;
  Claim claim;
};

struct Entry {
  Entrant entrant;
  Rejection wait;
  std::vector<Booking> bookings;  // several only for an array whose tasks preempt
};

// Keeps the ground's timelines in step with itself.
class Bookings {
 public:
  // Refers to the ground, which must outlive it and keep its rules meanwhile.
  explicit Bookings(Ground& ground);

  [[nodiscard]] const std::map<Rank, Entry>& entries() const { return entries_; }
  [[nodiscard]] std::size_t depth(const Partition& partition, Line line) const;
  [[nodiscard]] bool is_full(const Partition& partition, Line line) const;
  [[nodiscard]] bool are_all_full() const;
  [[nodiscard]] std::optional<Instant> first_start_after(Instant time) const;
  [[nodiscard]] Plan plan() const;

  // The entry must then be kept.
  void book(Entry& entry, const Options& options, Booking booking);
  // The same from Plan::rooms. Requires: they are of this site.
  void book(Entry& entry, const Options& options, const BookedRoom& room);
  void keep(Entry entry);
  // Takes the entry's bookings off the timelines, or puts them back.
  std::optional<Entry> take(Rank rank);
  void put_back(Entry entry);
  void discard_from(Rank rank);
  // The queue has been ranked again.
  void follow(const Queue& queue);

 private:
  void count(const Booking& booking, bool booked);
  [[nodiscard]] std::size_t place_of(const Partition& partition) const;

  Ground* ground_;
  std::map<Rank, Entry> entries_;
  using ByLine = std::array<std::size_t, 4>;
  std::vector<ByLine> depths_;  // these two are by partition
  std::vector<ByLine> most_;
};

[[nodiscard]] Room room_of(const Opening& opening);

}  // namespace allot::core
