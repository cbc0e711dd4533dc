// What sacct is to do, read from its arguments and checked.
#pragma once

#include "cli/sacct/command_line.h"
#include "cli/sacct/fields.h"

namespace allot::cli::sacct {

enum class Output : std::uint8_t { table, batch_script, environment };

struct Settings {
  Selection selection;
  Output output = Output::table;
  accounting::TableStyle style;
  Fields fields;
  Listing listing;
};

// Prints Slurm's message for a bad argument.
[[nodiscard]] Result<Settings, Exit> settings_from(const Arguments& arguments, Instant now);

}  // namespace allot::cli::sacct
