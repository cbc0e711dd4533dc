// Output in which each field, the last of a row too, is followed by the mark, and each row by a newline.
// A field may hold any other text, newlines included.
#pragma once

#include <span>

#include "slurm/ask/tools.h"

namespace allot::slurm {

// "A:MARK,B:MARK", for the --Format of squeue and sinfo.
[[nodiscard]] std::string marked_format(std::span<const std::string_view> fields);

class Table {
 public:
  using Row = std::span<const std::string_view>;

  // Refers to the output's text. Fails, quoting the place, unless all of it is whole rows.
  [[nodiscard]] static Result<Table> of(const Output& output, std::size_t columns);
  // For a command that has a mark of its own.
  [[nodiscard]] static Result<Table> of(const Output& output, std::size_t columns, std::string_view mark);

  [[nodiscard]] std::size_t size() const { return cells_.size() / columns_; }
  [[nodiscard]] Row operator[](std::size_t row) const {
    return Row{cells_}.subspan(row * columns_, columns_);
  }

 private:
  std::size_t columns_ = 1;
  std::vector<std::string_view> cells_;
};

// For output that makes no sense. `what` is "TimeLimit", say, or "a line".
[[nodiscard]] tl::unexpected<Error> unreadable(std::string_view command, std::string_view what,
                                               std::string_view text);

}  // namespace allot::slurm
