// What the options of sacct, sstat and sacctmgr have in common.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/common/filters.h"
#include "cli/common/options.h"

namespace allot::cli::accounting {

using Words = std::vector<std::string>;

// The words of "a,b,c", without quotes: scripts that quote twice pass them on, and Slurm drops them.
[[nodiscard]] Words unquoted_list(std::string_view text);

// A repeated option adds to the list.
[[nodiscard]] OptionAction adds_to(Words& list);

// Whether the list is empty or has the word, in any letter case, as Slurm's database compares.
[[nodiscard]] bool allows(const Words& list, std::string_view word);

// "7", "7_3", "7.batch", and "7;cluster" as `sbatch --parsable` may print it. The Error is for fatal().
[[nodiscard]] Result<std::vector<JobOrStep>> parse_ids(const Words& words);

// Print "sacct: fatal: MESSAGE" or "sacct: error: MESSAGE". Slurm uses both for a bad argument.
[[nodiscard]] tl::unexpected<Exit> fatal(std::string_view message);
[[nodiscard]] tl::unexpected<Exit> refuse(std::string_view message);

}  // namespace allot::cli::accounting
