// The values of Slurm's settings. Each error says what to write.
#pragma once

#include "model/site/policy.h"

namespace allot::slurm {

// "UNLIMITED", "INFINITE", "NONE" or "-1".
[[nodiscard]] bool means_no_limit(std::string_view text);

[[nodiscard]] Result<bool> yes_or_no(std::string_view text);
// It may end in K, for 1024.
[[nodiscard]] Result<std::uint32_t> whole_number(std::string_view text);
[[nodiscard]] Result<std::optional<std::uint32_t>> count_limit(std::string_view text);
[[nodiscard]] Result<double> real_number(std::string_view text);
// Also as listings show it: "1.50G".
[[nodiscard]] Result<std::uint64_t> memory_mib(std::string_view text);
// A number of seconds, or [D-]H:M:S.
[[nodiscard]] Result<Seconds> seconds(std::string_view text);
[[nodiscard]] Result<std::optional<Minutes>> time_limit(std::string_view text);

// The items between commas, each once.
[[nodiscard]] std::vector<std::string> items_of(std::string_view text);
// What follows the slash of "select/linear", in lower case.
[[nodiscard]] std::string plugin_name(std::string_view text);
// Of "REQUEUE" or "SUSPEND,GANG". Nothing for what allot cannot do to a job.
[[nodiscard]] std::optional<PreemptMode> preempt_mode(std::string_view text);

}  // namespace allot::slurm
