// How Slurm's commands spell jobs, arrays, dependencies and the like. An Error says what is wrong with the
// text; the caller names the option.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "model/job/request.h"

namespace allot {

// "12", "12_3", "12_[1-5,7]", "12_*". A throttle, as squeue prints it in "12_[1-5%2]", is ignored.
[[nodiscard]] Result<JobSelector> parse_job_selector(std::string_view text);

// "1-10%2", "0-15:4", "1,3,5-7", "[1-3]". No index may pass limits::kArrayIndex.
[[nodiscard]] Result<ArrayRequest> parse_array_spec(std::string_view text);

// "afterok:1:2_7,after:3+10,singleton", the same joined by '?', or "123" for afterany. "" and "0" are none.
// It reads what format_dependency() writes.
[[nodiscard]] Result<Dependency> parse_dependency(std::string_view text);

enum class DependencyStyle : std::uint8_t {
  as_typed,     // "afterok:1,afterok:2"
  with_states,  // "afterok:1(unfulfilled),afterok:2(failed)", as squeue and scontrol show it
};
// Empty for no conditions.
[[nodiscard]] std::string format_dependency(const Dependency& dependency,
                                            DependencyStyle style = DependencyStyle::with_states);

// "12", or "2k" for 2048.
[[nodiscard]] std::optional<std::uint32_t> parse_count(std::string_view text);

struct NodeCount {
  std::uint32_t min = 1;
  std::uint32_t max = 1;
};
// "2" or "2-4".
[[nodiscard]] Result<NodeCount> parse_node_count(std::string_view text);

// "2", "a100:2" or, for one GPU, "a100".
[[nodiscard]] Result<GpuRequest> parse_gpus(std::string_view text, GpuRequest::Per per);
// "gpu", "gpu:2", "gpu:a100:2" or "none". Others in the list are fine only if none of them is asked for.
[[nodiscard]] Result<GpuRequest> parse_gres(std::string_view text);

// "end,Begin" or "ALL", in the order and spelling of `scontrol show job`: "BEGIN,END". "NONE" gives "".
// As in Slurm, unknown words are dropped, unless there is no other.
[[nodiscard]] Result<std::string> parse_mail_types(std::string_view text);

}  // namespace allot
