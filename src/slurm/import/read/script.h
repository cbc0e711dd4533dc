// A file of plain commands, split into words as a shell would. Nothing is run or expanded.
#pragma once

#include "base/result.h"
#include "slurm/import/records.h"

namespace allot::slurm {

struct Command {
  std::vector<std::string> words;  // never empty; those after the program's name and its options
  Origin origin;
};

// The commands for `program`, with or without its name before them: those without begin with one of `verbs`,
// which commas part. The others become leftovers, and TZ sets the time zone. Fails on what a shell would
// expand.
[[nodiscard]] Result<std::vector<Command>> read_script(std::string_view text, const std::string& path,
                                                       std::string_view program, std::string_view verbs,
                                                       Records& records);

// Lists a command that the import does not follow.
void pass_over(const Command& command, Records& records);

}  // namespace allot::slurm
