#include "cli/allot/answers/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "advice/prose.h"

namespace allot::cli {
namespace {

constexpr std::size_t kRows = 4;
constexpr std::size_t kMostColumns = 60;
constexpr std::size_t kMargin = 10;
constexpr std::array kEighths{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

// A sample has the most since the one before, so it fills that whole stretch, and no peak is lost.
std::vector<std::uint64_t> columns_of(const std::vector<Sample>& samples, std::size_t count) {
  std::vector<std::uint64_t> columns(count);
  const auto whole = static_cast<std::uint64_t>(std::max(Millis{1}, samples.back().since_start).count());
  std::size_t first = 0;
  for (const Sample& sample : samples) {
    const std::size_t end =
        std::min<std::size_t>(count, static_cast<std::uint64_t>(sample.since_start.count()) * count / whole);
    for (std::size_t column = std::min(first, count - 1); column < std::min(count, std::max(end, first + 1));
         ++column)
      columns[column] = std::max(columns[column], sample.memory_bytes);
    first = end;
  }
  return columns;
}

}  // namespace

void draw_memory(Page& page, const NodeSamples& node, std::string_view title) {
  if (node.samples.size() < 2) return;
  const std::size_t count = page.width() == 0 ? kMostColumns : std::min(kMostColumns, page.width() - kMargin);
  const auto columns = columns_of(node.samples, count);
  const std::uint64_t peak = std::max<std::uint64_t>(1, std::ranges::max(columns));
  page.gap();
  page.paragraph(title);
  for (std::size_t row = kRows; row-- > 0;) {
    std::string text = fmt::format("{:>6} │", row + 1 == kRows ? advice::memory_text(peak) : "");
    for (const std::uint64_t bytes : columns) {
      const std::uint64_t height = ((bytes * kRows * 8) + peak - 1) / peak;
      text += kEighths.at(std::min<std::uint64_t>(8, height - std::min<std::uint64_t>(height, row * 8)));
    }
    page.line(text.substr(0, text.find_last_not_of(' ') + 1), "  ");
  }
  const std::string end = advice::span_text(node.samples.back().since_start);
  std::string axis = fmt::format("{:>6} └", 0);
  for (std::size_t column = end.size() + 1; column < count; ++column) axis += "─";
  page.line(axis + ' ' + end, "  ");
}

}  // namespace allot::cli
