// A command line as far as it has been typed. Quotes and backslashes are taken off; nothing is expanded.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace allot::cli::manual {

struct TypedLine {
  std::vector<std::string> before;  // the finished words, of which the first is the command
  std::string current;              // the word at the cursor, which may be empty
  bool in_quotes = false;
  bool after_redirection = false;  // `current` names the file of a '<' or a '>'
  // So much of `current` lies before its last unquoted break character, or its open quote. bash keeps that
  // part.
  std::size_t kept_bytes = 0;
};

[[nodiscard]] TypedLine split_typed(std::string_view line, std::string_view breaks);

}  // namespace allot::cli::manual
