// The answers as JSON text. docs/answers.md lists the keys. An empty `job` is null.
#pragma once

#include "advice/cost.h"
#include "advice/doctor/doctor.h"
#include "advice/fit/fit.h"
#include "advice/why/why.h"

namespace allot::cli::answers {

// What `allot check` has found.
struct Checked {
  std::string script;
  std::optional<bool> accepted;  // unknown if no cluster could be asked
  std::vector<Remark> warnings;
  std::vector<std::string> errors;
  std::vector<std::string> adjustments;
  std::vector<std::string> notes;
  std::optional<Forecast> forecast;
  std::optional<std::uint64_t> billing;
  std::optional<double> most_hours;
};

// What `allot report` has put in its archive.
struct Packed {
  struct Entry {
    std::string name;
    std::string about;
    std::string bytes;
  };
  std::string job;
  std::string archive;
  std::vector<Entry> entries;
};

[[nodiscard]] std::string json_of(const Job& job, const advice::Why& why);
[[nodiscard]] std::string json_of(const std::string& job, const advice::Diagnosis& diagnosis);
[[nodiscard]] std::string json_of(const std::string& job, const advice::Fit& fit);
[[nodiscard]] std::string json_of(const std::string& job, const advice::Cost& cost);
[[nodiscard]] std::string json_of(const Checked& checked);
[[nodiscard]] std::string json_of(const Packed& packed);
[[nodiscard]] std::string json_of(const HistoryRow& record, const std::string& cluster);

}  // namespace allot::cli::answers
