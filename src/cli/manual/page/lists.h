// The parts of a page that come from a command's tables. `notes` are the items of prose that follow the
// directive. One that names something which the table lacks is an Error, so the prose cannot outlive the
// code.
#pragma once

#include <span>

#include "cli/manual/command.h"
#include "cli/manual/page/roff.h"
#include "cli/manual/page/source.h"

namespace allot::cli::manual {

using Notes = std::span<const Block>;

// `words` call the command, as in "allot site".
void write_synopsis(Roff& roff, const Command& command, const std::string& words);
// A note takes the place of an option's or an operand's line of help.
[[nodiscard]] Result<> write_options(Roff& roff, const Command& command, const std::string& words,
                                     Notes notes);
// The rows that have a note, in the notes' order. The others follow `caption`, in one paragraph.
[[nodiscard]] Result<> write_table(Roff& roff, const Terms& terms, Notes notes, std::string_view caption);
void write_subcommands(Roff& roff, const Command& command);
void write_reasons(Roff& roff);

// Without a capital or a full stop.
[[nodiscard]] std::string as_phrase(std::string_view sentence);
[[nodiscard]] std::string as_sentence(std::string_view phrase);

}  // namespace allot::cli::manual
