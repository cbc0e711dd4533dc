// Looks for a request that the core's admission accepts from as many kinds of member as possible.
#pragma once

#include "core/admit/fitting.h"
#include "guide/survey.h"

namespace allot::guide {

// What a job should be like. Its time and memory are lowered until it fits, unless they are `fixed`.
struct Wish {
  std::optional<Partitions> partitions;  // if absent, any
  std::optional<std::string> qos;
  Minutes time{10};
  std::uint64_t memory_mib = 1024;  // on each node
  bool is_time_fixed = false;
  bool is_memory_fixed = false;
  std::function<void(JobRequest&)> edit;  // of a request for one CPU on as few nodes as may be; may be empty
};

struct Fit {
  JobRequest request;  // it names no account
  Members served;
  bool needs_group = false;  // they must also be in one that its partition allows
  core::Admitted admitted;   // for the first of them
};

// Refers to the survey, which must outlive it.
class Trials {
 public:
  explicit Trials(const Survey& survey);

  // With a `base`, the request will be given as changes to that one. So it names a QOS if the base does, and
  // has the base's partition if it can. Nothing if it fits for nobody, or too much work has not shown it to.
  [[nodiscard]] std::optional<Fit> find(const Wish& wish, const Members& members, const JobRequest* base);

 private:
  struct Place {
    const Partition* partition = nullptr;
    std::string qos;
    bool lends_group = false;
  };

  [[nodiscard]] Partitions in_order(const Wish& wish, const JobRequest* base) const;
  [[nodiscard]] Names qos_to_try(const Partition& partition, const Names& usable,
                                 const JobRequest* base) const;
  [[nodiscard]] std::optional<Fit> best_of(const Partitions& partitions, bool lends_group, const Wish& wish,
                                           const Members& members, const JobRequest* base);
  [[nodiscard]] std::optional<Fit> fit_at(const Place& place, const Wish& wish, const Members& members);
  void grow(Fit& fit, const Wish& wish);
  // For those of the members from whom the request is accepted.
  [[nodiscard]] std::optional<Fit> judge(JobRequest request, bool lends_group, const Members& members);
  [[nodiscard]] std::optional<core::Admitted> admit(JobRequest request, bool lends_group,
                                                    const Member& member);

  const Survey& survey_;
  core::Ground ground_;
  Partitions preferred_;             // those that start jobs, the best for a first job first
  std::set<std::string> preempted_;  // QOS, in lower case
  std::int64_t work_left_ = 0;
};

// Whether it can stand as an option's value, both in a shell and after #SBATCH.
[[nodiscard]] bool can_be_typed(std::string_view name);

}  // namespace allot::guide
