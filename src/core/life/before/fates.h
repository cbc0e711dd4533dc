// How each task of a family has ended. Its memory follows the records that it was told of, and not their
// highest index.
#pragma once

#include <array>
#include <map>

#include "model/journal.h"

namespace allot::core {

enum class Verdict : std::uint8_t { open, succeeded, failed };

class Fates {
 public:
  // The record's tasks have ended as it did. Telling this again changes nothing.
  void close(const JobPtr& job, const IndexSet& tasks);
  // They are to run again.
  void reopen(JobId record, const IndexSet& tasks) { assign(record, tasks, kOpen); }

  [[nodiscard]] Verdict verdict(std::uint32_t task) const;
  [[nodiscard]] bool any_failed() const { return !tallies_.empty() && tallies_.rbegin()->first > kSucceeded; }
  // A record that ended as badly as any task has. Null if none has ended.
  [[nodiscard]] JobPtr worst() const {
    return tallies_.empty() ? nullptr : tallies_.rbegin()->second.example;
  }

 private:
  // Above kSucceeded come the failures, by exit status.
  using Severity = std::uint16_t;
  static constexpr Severity kOpen = 0;
  static constexpr Severity kSucceeded = 1;
  static constexpr std::uint32_t kPageTasks = 32;

  struct Tally {
    std::uint64_t tasks = 0;
    JobPtr example;
  };
  struct Bulk {
    IndexSet tasks;
    Severity severity = kOpen;
  };

  void assign(JobId record, const IndexSet& tasks, Severity severity);
  void count(Severity severity, std::int64_t tasks);
  [[nodiscard]] Severity severity_of(std::uint32_t task) const;

  std::map<std::uint32_t, std::array<Severity, kPageTasks>> pages_;
  std::map<JobId, Bulk> bulks_;  // records of more tasks than a page has, which were cancelled together
  std::map<Severity, Tally> tallies_;
};

}  // namespace allot::core
