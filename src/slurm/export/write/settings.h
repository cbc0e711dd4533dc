// "Key=value" words, as Slurm's files and commands take them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "model/site/policy.h"

namespace allot::slurm::exporting {

// Each function leaves out a value that is absent or empty.
struct Settings {
  std::vector<std::string> words;

  void text(std::string_view key, std::string_view value);
  void list(std::string_view key, const std::vector<std::string>& values);
  void number(std::string_view key, std::optional<std::uint64_t> value);
  void seconds(std::string_view key, Seconds value);
  // [D-]HH:MM:SS
  void time(std::string_view key, std::optional<Seconds> value);
  // "cpu=4,mem=8G"
  void resources(std::string_view key, const Quantities& values);
};

// "OFF", "CANCEL" or "REQUEUE".
[[nodiscard]] std::string_view mode_word(PreemptMode mode);

// For a file that Slurm reads, in which # begins a comment and a backslash escapes.
[[nodiscard]] std::string escaped(std::string_view text);
// One whole line that is a comment, whatever the text holds.
[[nodiscard]] std::string comment(std::string_view text);
// One whole line for a shell: `command`, which is not quoted, and then the settings.
[[nodiscard]] std::string command_line(std::string_view command, const Settings& settings);

}  // namespace allot::slurm::exporting
