// A shell script as its simple commands, as far as that can be told without running it. Pure.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace allot::advice {

struct ShellCommand {
  // What joins it to the next.
  enum class Joint : std::uint8_t { sequence, and_then, or_else, pipe };

  std::uint32_t line = 0;          // of its first word, from 1
  std::vector<std::string> words;  // without quotes, redirections, and keywords such as `then`
  bool is_literal = true;          // the shell expands nothing in them
  bool is_nested = false;          // in a condition, a loop, a function or a subshell
  Joint joint = Joint::sequence;   // `pipe` also for one that goes into the background
};

// Comments and here-documents are left out. Takes time in proportion to the script.
[[nodiscard]] std::vector<ShellCommand> shell_commands(std::string_view script);

}  // namespace allot::advice
