#include "cli/sacctmgr/input.h"

#include <poll.h>
#include <unistd.h>

#include <cstdio>

namespace allot::cli::sacctmgr {

std::optional<std::string> read_line(std::optional<Seconds> patience) {
  std::fflush(stdout);
  pollfd input{STDIN_FILENO, POLLIN};
  if (patience && ::poll(&input, 1, static_cast<int>(Millis{*patience}.count())) != 1) return std::nullopt;
  std::string line;
  for (char c = 0; line.size() <= kLongestLineBytes && ::read(STDIN_FILENO, &c, 1) == 1; line += c) {
    if (c == '\n') return line;
  }
  return line.empty() ? std::nullopt : std::optional{line};
}

bool input_is_terminal() { return ::isatty(STDIN_FILENO) != 0; }

}  // namespace allot::cli::sacctmgr
