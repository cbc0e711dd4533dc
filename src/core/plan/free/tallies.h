// What jobs have between them, now and by the plan, wherever an allowance or a licence's count may limit
// that.
#pragma once

#include "core/plan/free/node_pool.h"
#include "core/policy/caps.h"

namespace allot::core {

// What one job takes, in the units of limits.
struct Claim {
  Quantities quantities;
  std::vector<NodeIndex> nodes;
};

// When a job started, or became free to. Within one instant, the order of submission decides.
using Turn = std::pair<Instant, JobId>;

// Which of the other jobs count against an allowance.
enum class Counting : std::uint8_t {
  nobody,
  running,  // but not their licences, which are planned for like nodes
  in_fact,  // the running ones, and those planned within a window
  by_plan,  // those within a window, if jobs end at their limits
};

// A job's limits on size, with what others have used of each.
class Headroom {
 public:
  struct Ceiling {
    const Cap* cap = nullptr;
    std::uint64_t used = 0;
    std::set<NodeIndex> nodes;  // for a limit on nodes, where each counts once however many jobs share it
  };

  explicit Headroom(std::vector<Ceiling> ceilings) : ceilings_(std::move(ceilings)) {}

  [[nodiscard]] bool is_unlimited() const { return ceilings_.empty(); }
  // The first limit that the claim would pass.
  [[nodiscard]] std::optional<Rejection> passed_by(const Claim& claim) const;

 private:
  std::vector<Ceiling> ceilings_;
};

class Tallies {
 public:
  using Keys = std::vector<TallyKey>;

  void add_submitted(const Keys& keys, std::int64_t jobs);
  // Count, or stop counting, a running job.
  void hold(const Keys& keys, const Claim& claim, Window stay, bool holding);
  // The same for the plan alone.
  void plan(const Keys& keys, const Claim& claim, Window window, bool holding);
  void note_start(const Keys& keys, Turn start);

  [[nodiscard]] std::uint64_t submitted(const TallyKey& key) const;
  [[nodiscard]] std::uint64_t held(const TallyKey& key, const Resource& resource) const;
  // Whether a job that counts against one of these caps has started since then.
  [[nodiscard]] bool any_started_since(const std::vector<Cap>& caps, Turn turn) const;
  // Refers to the caps.
  [[nodiscard]] Headroom headroom(const std::vector<Cap>& caps, Counting counting, Window window) const;
  // Appends the moments later than `after` at which a job that counts against these caps ends.
  void append_releases(const std::vector<Cap>& caps, Instant after, std::vector<Instant>& moments) const;

 private:
  struct Meter {
    std::int64_t held = 0;
    Timeline timeline;  // counts in Amounts::cpus

    void add(std::int64_t now, Window window, std::int64_t planned);
    [[nodiscard]] std::uint64_t reading(Counting counting, Window window) const;
  };
  struct Tally {
    std::int64_t submitted = 0;
    Turn latest_start;
    Meter jobs;
    std::map<Resource, Meter> resources;
    std::map<NodeIndex, Meter> nodes;
  };

  void add(const Keys& keys, const Claim& claim, std::int64_t held, Window window, std::int64_t planned);
  [[nodiscard]] Headroom::Ceiling ceiling(const Cap& cap, Counting counting, Window window) const;

  std::map<TallyKey, Tally> tallies_;
};

}  // namespace allot::core
