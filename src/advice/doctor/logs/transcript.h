// Logs as the lines that a person would see: without colour codes, and with each state of a progress bar
// apart.
#pragma once

#include <string_view>
#include <vector>

#include "advice/doctor/logs/log.h"

namespace allot::advice {

class Transcript {
 public:
  static constexpr std::size_t kLinesAtEachEnd = 100'000;

  // The logs follow one another. Blank lines are left out, and a very long one becomes several.
  explicit Transcript(const std::vector<Log>& logs);

  [[nodiscard]] std::size_t size() const { return lines_.size(); }
  // It may hold any bytes but line breaks and NUL.
  [[nodiscard]] std::string_view operator[](std::size_t place) const {
    return std::string_view{text_}.substr(lines_[place].start, lines_[place].length);
  }
  // Whether no skipped part, and no end of a file, lies between the two.
  [[nodiscard]] bool are_joined(std::size_t a, std::size_t b) const {
    return std::max(a, b) < size() && lines_[a].stretch == lines_[b].stretch;
  }
  [[nodiscard]] bool are_in_one_file(std::size_t a, std::size_t b) const {
    return lines_[a].stretch / 2 == lines_[b].stretch / 2;
  }
  // "slurm-7.out:12: TEXT", short and safe for a terminal.
  [[nodiscard]] std::string quote(std::size_t place) const;
  // Whether some lines were never looked at.
  [[nodiscard]] bool has_gaps() const { return has_gaps_; }

 private:
  struct Line {
    std::uint32_t start = 0;
    std::uint32_t length = 0;
    std::uint32_t number = 0;   // in its file; 0 after a skipped part
    std::uint32_t stretch = 0;  // twice the log's place, and one more after a skipped part
  };

  void add_log(const Log& log);
  void add_lines(std::string_view bytes, Line first);
  void add_line(std::string_view bytes, Line line);

  std::vector<std::string> names_;
  std::string text_;
  std::vector<Line> lines_;
  bool has_gaps_ = false;
};

// Without terminal escapes, control characters or bytes that are no UTF-8.
[[nodiscard]] std::string plain_text(std::string_view line);

}  // namespace allot::advice
