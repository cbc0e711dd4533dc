// Finds room for one job in one partition, now or later. Changes nothing.
#pragma once

#include "core/plan/fences.h"

namespace allot::core {

struct Opening {
  std::string partition;
  Layout layout;
  Window window;
  std::optional<Minutes>
      time_limit;  // less than was asked if --time-min, a deadline or a reservation made it fit
  std::optional<Instant> boots_until;  // of an opening that begins now: some of its nodes are asleep
  std::optional<Seconds> expected;     // the window goes by this, which is less than the limit
};

// Refers to the ground and the request, which must outlive it.
class Search {
 public:
  // `now` matters only to the search for room, in which nodes may have to boot.
  Search(const Ground& ground, const JobRequest& request, Terms terms, Instant now = {});

  [[nodiscard]] const Terms& terms() const { return terms_; }
  [[nodiscard]] const Demand& demand() const { return demand_; }
  // The nodes that suit the job and are up.
  [[nodiscard]] const std::vector<Candidate>& candidates() const { return suitable_->up.nodes; }
  [[nodiscard]] const NodeSet& nodes() const { return suitable_->up; }
  [[nodiscard]] const std::shared_ptr<const Suitable>& suitable() const { return suitable_; }
  // Whether nothing but the nodes, as they are, decides if and when the job fits.
  [[nodiscard]] bool is_plain() const;

  // The layout if the job had the cluster to itself, with every node up, on as few as it allows. Or the limit
  // that it would pass even then, or Cause::node_layout if it does not fit the nodes.
  [[nodiscard]] Result<Layout, Rejection> alone() const;
  // The same refusal, if the owners' hours never leave it long enough.
  [[nodiscard]] std::optional<Rejection> lack_of_gap() const;

  // What keeps it from being planned at all: its size, nodes that are away, or an allowance that is used up.
  [[nodiscard]] std::optional<Rejection> obstacle() const;
  // Whether its only obstacle is an allowance, under which other jobs have started while it waited.
  [[nodiscard]] bool is_overtaken(const Rejection& obstacle, Turn waiting_since) const;
  // The reservation that would keep it from starting now even on idle nodes. Requires: no obstacle().
  [[nodiscard]] std::optional<Rejection> deferral(Instant now) const;
  [[nodiscard]] std::optional<Rejection> lack_of_licences(Instant now) const;

  // Room that is free now and that nothing planned needs before the job's limit. These three take as few
  // sleeping nodes as they can.
  [[nodiscard]] std::optional<Opening> now(Instant start) const;
  // The earliest room if jobs end at their limits.
  [[nodiscard]] std::optional<Opening> later(Instant not_before) const;
  // Room at that very time, on some of these.
  [[nodiscard]] std::optional<Opening> at(Instant start, const std::vector<Candidate>& among) const;
  // Whether there is room at this instant, however soon something else needs it.
  [[nodiscard]] bool has_room_at(Instant now) const;

 private:
  using Fitted = Result<Layout, std::optional<Rejection>>;  // with the limit that was in the way, if one was

  [[nodiscard]] std::optional<Minutes> longest_stay(Instant start) const;
  [[nodiscard]] std::vector<Instant> moments_from(Instant not_before, Instant& all_idle) const;
  [[nodiscard]] Fitted fit(const Demand& demand, const std::vector<Candidate>& among,
                           const Headroom& headroom, const FreeOn& free_on) const;
  [[nodiscard]] Fitted fit_idle(const std::vector<Candidate>& among, Counting counting) const;
  [[nodiscard]] Fitted fit_idle(const NodeSet& among, Counting counting) const;
  [[nodiscard]] bool has_limit_on_nodes() const;
  [[nodiscard]] std::vector<Candidate> vacant(const Amounts& need, std::size_t most) const;
  [[nodiscard]] std::optional<Opening> on_vacant_nodes(Instant start) const;
  // No layout can begin before this, and one that begins then is on these nodes.
  struct Chance {
    Instant time;
    std::vector<Candidate> among;
  };
  [[nodiscard]] std::optional<Chance> first_chance(Instant not_before) const;
  [[nodiscard]] std::optional<Opening> at_some_release(Instant not_before) const;
  // For a job that holds its nodes all through `boot`, and runs from its end.
  [[nodiscard]] std::optional<Opening> opening(const Demand& demand, const std::vector<Candidate>& among,
                                               Counting counting, Window boot,
                                               std::optional<Minutes> limit) const;
  [[nodiscard]] std::optional<Opening> shortened(const std::vector<Candidate>& among, Window boot,
                                                 std::optional<Minutes> limit) const;
  [[nodiscard]] std::optional<Opening> free_now(const std::vector<Candidate>& among, Window boot) const;
  [[nodiscard]] Fences fences() const { return {ground_, terms_}; }

  const Ground& ground_;
  const JobRequest& request_;
  Terms terms_;
  Demand demand_;
  std::shared_ptr<const Suitable> suitable_;
  Instant now_;
  bool any_asleep_ = false;
};

}  // namespace allot::core
