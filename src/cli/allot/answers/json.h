// The answers as JSON text. docs/reference/answers.md lists the keys. An empty `job` is null.
#pragma once

#include "advice/cost.h"
#include "advice/doctor/doctor.h"
#include "advice/fit/fit.h"
#include "advice/why/why.h"
#include "cli/allot/answers/checked.h"

namespace allot::cli::answers {

// Where an answer is from, and what was missing there.
struct Provenance {
  advice::Engine engine = advice::Engine::allot;
  std::vector<std::string> gaps;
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

[[nodiscard]] std::string json_of(const Job& job, const advice::Why& why, advice::Engine engine);
[[nodiscard]] std::string json_of(const std::string& job, const advice::Diagnosis& diagnosis,
                                  std::optional<advice::Engine> engine);
[[nodiscard]] std::string json_of(const std::string& job, const advice::Fit& fit,
                                  const Provenance& provenance);
[[nodiscard]] std::string json_of(const std::string& job, const advice::Cost& cost,
                                  const Provenance& provenance);
[[nodiscard]] std::string json_of(const Checked& checked, const Provenance& provenance);
[[nodiscard]] std::string json_of(const Packed& packed);
[[nodiscard]] std::string json_of(const HistoryRow& record, const std::string& cluster);

}  // namespace allot::cli::answers
