// How scontrol reads keywords and settings, and how it prints records and complaints.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "cli/scontrol/commands.h"

namespace allot::cli::scontrol {

// In any letter case, and cut to no fewer than `shortest` letters.
struct Keyword {
  std::string_view name;
  std::size_t shortest = 1;

  [[nodiscard]] bool matches(std::string_view typed) const;
};

// The first entry whose `keyword` matches, or null.
[[nodiscard]] auto find_keyword(const auto& entries, std::string_view typed) -> decltype(entries.data()) {
  const auto found = std::find_if(entries.begin(), entries.end(),
                                  [&](const auto& entry) { return entry.keyword.matches(typed); });
  return found != entries.end() ? &*found : nullptr;
}

// "Key=Value". In "Key+=Value" and "Key-=Value" the sign goes to the front of the value.
struct Setting {
  std::string key;
  std::string value;

  [[nodiscard]] std::string text() const;  // made printable
  friend bool operator==(const Setting&, const Setting&) = default;
};

using Settings = std::vector<Setting>;

// Removes the settings with this key, and gives the value of the last.
std::optional<std::string> take(Settings& settings, Keyword key);

// "job 7" is the same as "job=7". The Error's message is a last word that has no value.
[[nodiscard]] Result<Settings> parse_settings(Words words);

// The words of a line typed at scontrol's prompt. Quotes keep spaces, and are dropped.
[[nodiscard]] std::vector<std::string> split_command(std::string_view line);

// Prints the lines of one job, node, partition or the like: indented after the first, or all on one line.
void print_record(const Style& style, const std::vector<std::string>& lines);

// These print to stderr, with no "scontrol: ", and return the status 1.
int complain(std::string_view message);
int complain_unless_quiet(const Style& style, std::string_view message);
int complain_of_key(const Setting& setting);
// Prints each line of the message after "scontrol: error: ".
int complain_of_input(const Error& error);
// "LEAD error: MESSAGE". A cluster that does not answer is reported even if `style` is quiet.
int complain_of_call(const Style& style, std::string_view lead, const CallFailure& failure);
// For --json with a command that has only text, such as "show config".
int complain_of_json(std::string_view command);
// Prints "WHAT not found" to stdout, as Slurm does, and returns the status 1.
int not_found(const Style& style, std::string_view what);

}  // namespace allot::cli::scontrol
