// A set of numbers kept as evenly spaced runs: the tasks of an array, the CPUs of a job.
// "0-999999:3" is one run, so its size in memory and in the store does not depend on its length.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace allot {

class IndexSet {
 public:
  struct Run {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint32_t step = 1;

    [[nodiscard]] std::uint64_t size() const { return std::uint64_t{(last - first) / step} + 1; }
    static void fields(auto& s, auto& f) { f(1, s.first)(2, s.last)(3, s.step); }
  };

  IndexSet() = default;
  // `values` may be in any order and may repeat.
  [[nodiscard]] static IndexSet of(std::vector<std::uint32_t> values);
  // Requires: first <= last and step > 0.
  [[nodiscard]] static IndexSet range(std::uint32_t first, std::uint32_t last, std::uint32_t step = 1);

  // Adds `first` to `last`. Requires: they are in order, and above every member.
  void extend(std::uint32_t first, std::uint32_t last) { append(Run{first, last}); }

  [[nodiscard]] bool empty() const { return runs_.empty(); }
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] bool contains(std::uint32_t value) const;
  // Require: !empty().
  [[nodiscard]] std::uint32_t front() const { return runs_.front().first; }
  [[nodiscard]] std::uint32_t back() const { return runs_.back().last; }

  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  [[nodiscard]] std::vector<std::uint32_t> values() const;
  // These cost what the runs of the sets and of the result do, however long those are.
  [[nodiscard]] IndexSet intersection(const IndexSet& other) const;
  [[nodiscard]] IndexSet without(const IndexSet& other) const;

  // "1,3,5-7", as Slurm and cpuset files write it. A lone run with a step is "0-15:4".
  [[nodiscard]] std::string to_string() const;

  // False only for a set decoded from a malformed message.
  [[nodiscard]] bool valid() const;
  static void fields(auto& s, auto& f) { f(1, s.runs_); }
  friend bool operator==(const IndexSet& a, const IndexSet& b);

 private:
  void append(std::uint32_t value);
  void append(const std::optional<Run>& run);
  // The values in steps of `step` that lie between the members of `posts`.
  void append_between(const Run& posts, std::uint32_t step);
  [[nodiscard]] std::span<const Run> runs_across(const Run& run) const;
  [[nodiscard]] std::vector<Run>::const_iterator run_reaching(std::uint32_t value) const;

  std::vector<Run> runs_;  // ascending and disjoint; each `last` is a member
};

}  // namespace allot
