// The jobs that have ended on a Slurm lately. After the first time, sacct is asked only for the latest.
#pragma once

#include <set>

#include "overview/ledger.h"

namespace allot::cli::dashboard {

class Past {
 public:
  // With no user: everybody's, of which only the ledger and the names are kept.
  Past(std::optional<UserId> user, std::chrono::days span) : user_(user), span_(span) {}

  // A failure leaves it as it was.
  [[nodiscard]] Result<> catch_up(const Calendar& calendar);

  [[nodiscard]] const overview::Ledger& ledger() const { return ledger_; }
  [[nodiscard]] const std::map<JobId, JobPtr>& jobs() const { return jobs_; }  // each one's latest run
  [[nodiscard]] const std::map<UserId, std::string>& names() const { return names_; }

 private:
  std::optional<UserId> user_;
  std::chrono::days span_;
  Instant read_until_;
  std::set<std::pair<Instant, JobId>> entered_;  // by their ends, of those that sacct may tell of again
  overview::Ledger ledger_;
  std::map<JobId, JobPtr> jobs_;
  std::map<UserId, std::string> names_;
};

}  // namespace allot::cli::dashboard
