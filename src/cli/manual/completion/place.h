// What may stand at the cursor, by a command's tables alone.
#pragma once

#include "cli/manual/command.h"
#include "cli/manual/completion/typed_line.h"

namespace allot::cli::manual {

struct Candidate {
  std::string text;
  std::string about;
};
using Candidates = std::vector<Candidate>;

struct Place {
  std::size_t lead_bytes =
      0;                  // of the current word, such as "--partition=short,"; candidates are for the rest
  Candidates candidates;  // whether or not they fit what is typed
  Offer offer = Offer::nothing;  // what the shell or the cluster has to add
};

[[nodiscard]] Place place_of(const Command& program, const TypedLine& line);

}  // namespace allot::cli::manual
