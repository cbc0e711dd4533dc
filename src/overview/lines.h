// Jobs and whole arrays as the lines of a list.
#pragma once

#include <array>
#include <functional>
#include <map>

#include "model/watch/overview.h"
#include "words/slurm_words.h"

namespace allot::overview {

// What is expected of a waiting job.
struct Prospect {
  std::string reason;
  std::optional<Instant> start;
};

// What a job's record does not tell.
struct Informant {
  std::function<std::string(UserId)> name_of;
  std::function<Prospect(const Job&)> prospect_of;  // of a waiting job
};

[[nodiscard]] std::string link_of(const Job& job);
// Nothing unless it has run and ended.
[[nodiscard]] std::optional<Efficiency> efficiency_of(const Job& job);
[[nodiscard]] JobLine line_of(const Job& job, const Informant& informant);

// Sums up the records of one array.
class ArrayTally {
 public:
  void add(const JobPtr& job);
  // Requires: it was added. The first start and the last end stay as they are.
  void remove(const Job& job);

  // Whether it has each of the array's tasks once.
  [[nodiscard]] bool is_whole() const;
  // These two require that a record has been added. `waiting` is a waiting record of the array, or null.
  [[nodiscard]] const JobPtr& example() const { return example_; }
  [[nodiscard]] JobLine line(const Job* waiting, const Informant& informant) const;

 private:
  struct Mean {
    double sum = 0;
    std::int64_t count = 0;
  };

  void count(const Job& job, int sign);

  JobPtr example_;  // the latest
  std::map<SlurmState, std::int64_t> tasks_;
  std::array<Mean, 4> efficiency_;
  std::optional<Instant> first_start_;
  std::optional<Instant> last_end_;
};

}  // namespace allot::overview
