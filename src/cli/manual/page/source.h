// Reads the prose of a manual page, in ../pages. docs/internals/manual-source.md has the form.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"

namespace allot::cli::manual {

struct Block {
  enum class Kind : std::uint8_t { section, subsection, paragraph, example, item, directive };
  Kind kind = Kind::paragraph;
  std::string head;                // a heading, an item's tag, or a directive without its '@'
  std::vector<std::string> lines;  // of a paragraph, an example or an item

  [[nodiscard]] std::string text() const;
};

using Blocks = std::vector<Block>;

[[nodiscard]] Blocks parse_source(std::string_view text);

// Reads FOLDER/NAME.txt, and for each "@include PART" FOLDER/parts/PART.txt. Absent if there is no such page.
[[nodiscard]] Result<std::optional<Blocks>> read_source(const std::string& folder, const std::string& name);

}  // namespace allot::cli::manual
