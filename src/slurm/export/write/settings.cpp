#include "slurm/export/write/settings.h"

#include "base/text/shell.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"

namespace allot::slurm::exporting {

void Settings::text(std::string_view key, std::string_view value) {
  if (!value.empty()) words.push_back(std::string(key) + '=' + std::string(value));
}

void Settings::list(std::string_view key, const std::vector<std::string>& values) {
  text(key, join(values, ","));
}

void Settings::number(std::string_view key, std::optional<std::uint64_t> value) {
  if (value) text(key, std::to_string(*value));
}

void Settings::seconds(std::string_view key, Seconds value) { text(key, std::to_string(value.count())); }

void Settings::time(std::string_view key, std::optional<Seconds> value) {
  if (value) text(key, format_duration(*value));
}

void Settings::resources(std::string_view key, const Quantities& values) {
  Settings each;
  for (const auto& [resource, count] : values) {
    each.text(tres_name(resource),
              resource.kind == Resource::Kind::memory ? format_size_exact(count) : std::to_string(count));
  }
  list(key, each.words);
}

std::string_view mode_word(PreemptMode mode) {
  if (mode == PreemptMode::off) return "OFF";
  return mode == PreemptMode::cancel ? "CANCEL" : "REQUEUE";
}

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    if (c == '#' || c == '\\') result += '\\';
    result += c;
  }
  return result;
}

std::string comment(std::string_view text) {
  std::string line = "# " + printable(trim(text));
  if (line.ends_with('\\')) line += '.';  // or else the next line would continue it
  return line + '\n';
}

std::string command_line(std::string_view command, const Settings& settings) {
  std::string line{command};
  for (const std::string& word : settings.words) {
    const auto [key, value] = cut(word, '=');
    line += ' ' + std::string(key) + '=' + shell_word(value.value_or(""));
  }
  return line + '\n';
}

}  // namespace allot::slurm::exporting
