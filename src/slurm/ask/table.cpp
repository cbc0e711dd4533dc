#include "slurm/ask/table.h"

#include <fmt/core.h>

#include "base/text/strings.h"

namespace allot::slurm {

std::string marked_format(std::span<const std::string_view> fields) {
  std::string format;
  for (const std::string_view field : fields)
    format += fmt::format("{}{}:{}", format.empty() ? "" : ",", field, kMark);
  return format;
}

Result<Table> Table::of(const Output& output, std::size_t columns) {
  return of(output, columns, output.mark);
}

Result<Table> Table::of(const Output& output, std::size_t columns, std::string_view mark) {
  Table table;
  table.columns_ = columns;
  std::string_view rest = output.text;
  // With SLURM_CLUSTERS set.
  if (rest.starts_with("CLUSTER: ")) rest = cut(rest, '\n').second.value_or("");
  const auto broken = [&](std::string_view row) {
    std::string line{cut(row, '\n').first};
    for (std::size_t at = 0; (at = line.find(mark, at)) != std::string::npos; ++at)
      line.replace(at, mark.size(), "|");
    return unreadable(output.command, "a line", line);
  };
  while (!rest.empty()) {
    const std::string_view row = rest;
    for (std::size_t column = 0; column < columns; ++column) {
      const std::size_t end = rest.find(mark);
      if (end == std::string_view::npos) return broken(row);
      table.cells_.push_back(rest.substr(0, end));
      rest.remove_prefix(end + mark.size());
    }
    if (!rest.starts_with('\n')) return broken(row);
    rest.remove_prefix(1);
  }
  return table;
}

tl::unexpected<Error> unreadable(std::string_view command, std::string_view what, std::string_view text) {
  constexpr std::size_t kBytesShown = 120;
  return fail(
      fmt::format("Slurm's {} printed {} that allot cannot read: '{}'. allot reads Slurm 22.05 to "
                  "26.05, and no wrapper that changes its output",
                  command, what, printable(text.substr(0, kBytesShown))));
}

}  // namespace allot::slurm
