// A log of jobs that have run, in the terms that a replay needs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/job/resources.h"

namespace allot::sim {

// Keeps each value once. The first is the empty one.
template <class Value>
class Catalogue {
 public:
  enum class Id : std::uint32_t {};

  Catalogue() { add({}); }
  Id add(const Value& value) {
    const auto [known, is_new] = ids_.try_emplace(value, static_cast<Id>(values_.size()));
    if (is_new) values_.push_back(value);
    return known->second;
  }
  [[nodiscard]] const Value& operator[](Id id) const { return values_[static_cast<std::size_t>(id)]; }
  [[nodiscard]] const std::vector<Value>& all() const { return values_; }

 private:
  std::map<Value, Id> ids_;
  std::vector<Value> values_;
};

using Name = Catalogue<std::string>::Id;

struct TraceJob {
  Instant submitted;  // or when it became free to start, if that is known
  Seconds run{0};     // positive, and within the limit
  std::optional<Seconds> limit;
  std::uint32_t cpus = 0;
  std::uint32_t most_cpus = 0;  // of those that it asked for and those that it got
  Name user{};
  Name account{};
  Name partition{};
  Name qos{};
  Catalogue<ResourceRequest>::Id resources{};
};

// Why a record or a job is left out of the figures.
enum class Skip : std::uint8_t {
  malformed,
  no_submit_time,
  no_run_time,
  no_time_limit,
  no_processors,
  unfinished,
  too_wide,  // from here on, it depends on the machine
  too_long,
  refused,
  never_started,
};
using Skipped = std::map<Skip, std::uint64_t>;

struct BadLine {
  std::uint64_t line = 0;
  std::string fault;  // safe for a terminal
};

struct Trace {
  static constexpr std::size_t kMostJobs = 20'000'000;
  static constexpr std::size_t kMostBadLines = 10;
  static constexpr std::uint32_t kMostProcessors = 10'000'000;
  static constexpr Seconds kLongestTime = std::chrono::days{100 * 365};

  std::vector<TraceJob> jobs;
  Catalogue<std::string> users;
  Catalogue<std::string> names;  // of accounts, partitions and QOS
  Catalogue<ResourceRequest> resources;
  std::optional<std::uint32_t> processors;  // of the machine, if the log says
  std::string credit;
  Skipped skipped;
  std::vector<BadLine> bad_lines;  // the first few

  // Cuts its run to its limit. Counts it as skipped if it never ran.
  void add(TraceJob job);
  void note_bad_line(std::uint64_t line, std::string_view fault);
  // By time of submission, and then as they were added.
  void sort();
};

}  // namespace allot::sim
