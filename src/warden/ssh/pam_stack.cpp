#include "warden/ssh/pam_stack.h"

#include <algorithm>

#include "base/os/fd.h"
#include "base/text/strings.h"

namespace allot::warden {
namespace {

constexpr std::size_t kLargestFileBytes = 1 << 20;
// Files may include each other.
constexpr int kMostFiles = 64;

std::vector<std::string> words_of(std::string_view line) {
  std::vector<std::string> words;
  for (line = trim(line); !line.empty(); line = trim(line)) {
    const bool is_bracketed = line.starts_with('[');
    if (is_bracketed) line.remove_prefix(1);
    const std::size_t end = std::min(line.find_first_of(is_bracketed ? "]" : " \t"), line.size());
    words.emplace_back(line.substr(0, end));
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  return words;
}

std::vector<std::vector<std::string>> lines_of(std::string_view text) {
  std::vector<std::vector<std::string>> lines;
  std::string whole;
  for (const std::string_view line : split(text, '\n')) {
    whole += trim(cut(line, '#').first);
    if (whole.ends_with('\\')) {
      whole.back() = ' ';
    } else {
      lines.push_back(words_of(std::exchange(whole, "")));
    }
  }
  return lines;
}

struct StackReader {
  const std::vector<std::string>& folders;
  const std::string& type;
  std::vector<PamLine> stack;
  int files_read = 0;

  [[nodiscard]] std::string text_of(const std::string& name) const {
    for (const std::string& folder : folders) {
      if (auto text =
              read_file(name.starts_with('/') ? name : (folder + '/').append(name), kLargestFileBytes))
        return std::move(*text);
    }
    return "";
  }

  void read(const std::string& name, bool in_substack) {
    if (++files_read > kMostFiles) return;
    for (const std::vector<std::string>& words : lines_of(text_of(name))) {
      if (words.size() >= 2 && words[0] == "@include") read(words[1], in_substack);
      if (words.size() < 3 || (to_lower(words[0]) != type && to_lower(words[0]) != '-' + type)) continue;
      std::string control = to_lower(words[1]);
      if (control == "include" || control == "substack") {
        read(words[2], in_substack || control == "substack");
      } else {
        stack.push_back({std::move(control), words[2], {words.begin() + 3, words.end()}, in_substack});
      }
    }
  }
};

}  // namespace

std::vector<PamLine> pam_stack(const std::vector<std::string>& folders, const std::string& service,
                               const std::string& type) {
  StackReader reader{folders, type};
  reader.read(service, false);
  return std::move(reader.stack);
}

}  // namespace allot::warden
