// A history of a Slurm's nodes, made of what the server has seen. It has a bounded number of entries, the
// older ones further apart. Any thread may use it.
#pragma once

#include <mutex>

#include "cli/allot/web/slurm/present.h"
#include "model/watch/series.h"

namespace allot::cli::dashboard {

class Diary {
 public:
  // It begins afresh if the site's nodes have changed.
  void note(const Present& present);
  // With no place, of all compute nodes.
  [[nodiscard]] HistorySeries series(std::optional<std::uint32_t> place, Instant since) const;

 private:
  // Small, since there is one for each node in each entry.
  struct Glimpse {
    overview::NodeLook look = overview::NodeLook::idle;
    bool is_measured = false;
    std::uint16_t gpus = 0;  // these three are what jobs hold
    std::uint32_t cpus = 0;
    std::uint32_t memory_mib = 0;
    std::uint32_t load_hundredths = 0;
    std::uint32_t free_memory_mib = 0;
  };
  struct Entry {
    Window window;
    overview::Load load;
    std::vector<Glimpse> nodes;
  };

  static void add_to(HistoryPoint& point, const Node& node, const Glimpse& glimpse);
  void thin_out();

  mutable std::mutex mutex_;
  std::shared_ptr<const Premises> premises_;
  std::vector<Entry> entries_;
};

}  // namespace allot::cli::dashboard
