// Sums of what runs held in a period. Its memory grows with the users, the accounts and the hours, and not
// with the runs.
#pragma once

#include <map>

#include "model/job/job.h"
#include "model/site/site.h"

namespace allot::cli::sreport {

// Resource-seconds, for each of a report's resources in turn. A year of a large site's MiB overflows no
// double.
using Amounts = std::vector<double>;

void add_to(Amounts& sum, const Amounts& more);

// The seconds that the two have in common.
[[nodiscard]] double overlap_seconds(const Window& a, const Window& b);

class Ledger {
 public:
  struct Holder {
    std::string account;
    UserId user{};

    friend auto operator<=>(const Holder&, const Holder&) = default;
  };
  struct CpuSeconds {
    double allocated = 0;
    double awaited = 0;  // by jobs that were free to start
  };

  // `site` must outlive it. Only the part of `period` that is before `now` counts.
  Ledger(const Site& site, std::vector<Resource> resources, Window period, Instant now);

  // Takes each attempt of a job once.
  void add(const Job& job);

  [[nodiscard]] const std::vector<Resource>& resources() const { return resources_; }
  [[nodiscard]] const Window& period() const { return period_; }
  [[nodiscard]] const std::map<Holder, Amounts>& by_holder() const { return by_holder_; }
  // By the start of each hour since the period began, for those in which a job ran or waited.
  [[nodiscard]] const std::map<Instant, CpuSeconds>& by_hour() const { return by_hour_; }

 private:
  [[nodiscard]] std::uint64_t held(const Job& job, const Resource& resource) const;
  [[nodiscard]] std::uint64_t gpus_of_model(const Placement& placement, std::string_view model) const;
  void spread(Window span, double cpus, double CpuSeconds::* sum);

  std::map<std::string_view, const Node*> nodes_;
  std::vector<Resource> resources_;
  Window period_;
  Instant now_;
  std::map<Holder, Amounts> by_holder_;
  std::map<Instant, CpuSeconds> by_hour_;
};

}  // namespace allot::cli::sreport
