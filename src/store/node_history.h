// What each node has been doing, thinned with age. It is a SQLite file of its own, so that writing it never
// holds up a job's commit, and losing it loses nothing else. docs/admin/monitoring.md describes the format.
//
// One thread at a time may use a NodeHistory. It has no clock.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "base/result.h"
#include "model/watch/series.h"

namespace allot::store {

class Sql;

// Each tier's points are means of those of the tier before it, and it keeps the latest kPointsPerTier.
inline constexpr auto kHistoryTiers = std::to_array<Seconds>(
    {Seconds{10}, Minutes{1}, Minutes{5}, Minutes{30}, std::chrono::hours{2}, std::chrono::days{1}});
inline constexpr int kPointsPerTier = 372;

struct NodePoint {
  std::string node;  // empty for the whole cluster
  HistoryPoint point;
};

// An Error's system_code is EBADMSG if the file is damaged.
class NodeHistory {
 public:
  // Creates the file, readable by its owner alone. One that is not ours, or is newer, is left untouched.
  [[nodiscard]] static Result<std::unique_ptr<NodeHistory>> open(const std::string& path);
  [[nodiscard]] static Result<std::unique_ptr<NodeHistory>> in_memory();
  ~NodeHistory();

  // The points stand for the period of the finest tier that `now` is in, and replace any that it has. Also
  // thins what has aged. A failure has changed nothing.
  [[nodiscard]] Result<> record(Instant now, const std::vector<NodePoint>& points);
  // From the finest tier that reaches back far enough, and then from finer ones for the time since its last.
  [[nodiscard]] Result<HistorySeries> read(const std::string& node, Instant since, Instant now);

 private:
  explicit NodeHistory(std::unique_ptr<Sql> sql);

  std::unique_ptr<Sql> sql_;
};

}  // namespace allot::store
