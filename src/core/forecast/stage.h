// The nodes in a rehearsal of the future: jobs end when they are likely to, and others take their place.
//
// It is the planner in outline. A job is its sketch, and backfill keeps clear of one job in each partition.
#pragma once

#include <span>

#include "core/queue/sketch.h"

namespace allot::core {

struct Stay {
  Millis likely{0};
  Millis planned{0};  // what backfill goes by
};

// Refers to the ground, and to the sketches that it is given.
class Stage {
 public:
  // With what is free in fact. Each running job must then be added.
  Stage(const Ground& ground, Instant now);
  void add_running(std::span<const Slot> layout, Stay rest);

  [[nodiscard]] Instant now() const { return now_; }
  [[nodiscard]] std::int64_t free_cpus() const { return free_cpus_; }
  [[nodiscard]] std::optional<Instant> next_end() const;
  // Ends the jobs that are due, and forgets who was to be kept clear of.
  void go_to(Instant time);

  [[nodiscard]] bool try_start(const Sketch& sketch, Stay stay);
  // Whoever starts from now on, at this moment, must not delay that job.
  void keep_clear_of(const Sketch& sketch) { unguarded_.push_back(&sketch); }

 private:
  struct Spot {
    Amounts free;
    Amounts coming;                         // scratch
    Instant guarded_from = Instant::max();  // a job that stays beyond this may take only what is spare
    Amounts spare;
    bool is_listed = false;  // in vacant_
  };
  struct Stint {
    std::size_t first_slot = 0;
    std::size_t slots = 0;  // none once it has ended
  };
  using Ending = std::pair<Instant, std::size_t>;  // with a place in stints_

  [[nodiscard]] Spot& spot(NodeIndex node) { return spots_[number(node)]; }
  [[nodiscard]] std::span<const Slot> slots_of(const Ending& ending) const;
  void give(NodeIndex node, const Amounts& amounts);
  // Leaves the layout in chosen_.
  [[nodiscard]] bool choose(const Sketch& sketch, Instant until);
  [[nodiscard]] std::optional<Instant> gather_for(const Sketch& sketch);
  void guard(const Sketch& sketch);

  const Ground& ground_;
  Instant now_;
  std::vector<Spot> spots_;
  std::vector<NodeIndex> vacant_;  // has every node with a free CPU
  std::int64_t free_cpus_ = 0;
  std::vector<Slot> slots_;
  std::vector<Stint> stints_;
  std::vector<Ending> likely_ends_;   // a heap
  std::vector<Ending> planned_ends_;  // in order as far as sorted_
  std::size_t sorted_ = 0;
  std::vector<const Sketch*> unguarded_;  // a guard is dear, and is worked out only when it matters
  std::vector<NodeIndex> guarded_;
  std::vector<NodeIndex> gathered_;  // these two are scratch
  std::vector<Slot> chosen_;
};

}  // namespace allot::core
