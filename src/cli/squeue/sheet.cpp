#include "cli/squeue/sheet.h"

#include <functional>
#include <numeric>

namespace allot::cli::squeue {

std::string_view Sheet::keep(std::string_view text) {
  constexpr std::size_t kBlockBytes = 1 << 16;
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < text.size())
    blocks_.emplace_back().reserve(std::max(kBlockBytes, text.size()));
  std::string& block = blocks_.back().append(text);
  return std::string_view{block}.substr(block.size() - text.size());
}

void Sheet::add_value(const SortValue& value) { values_.push_back({value.number, keep(value.text)}); }
void Sheet::add_text(std::string_view text) { texts_.push_back(keep(text)); }

bool Sheet::before(std::size_t line, std::size_t other) const {
  const std::size_t keys = descending_.size();
  for (std::size_t key = 0; key < keys; ++key) {
    const auto order = values_[(line * keys) + key] <=> values_[(other * keys) + key];
    if (std::is_neq(order)) return descending_[key] ? std::is_gt(order) : std::is_lt(order);
  }
  return false;
}

void Sheet::print_sorted() const {
  std::vector<std::size_t> lines(texts_.size());
  std::iota(lines.begin(), lines.end(), 0);
  const auto in_order = std::bind_front(&Sheet::before, this);
  if (!std::is_sorted(lines.begin(), lines.end(), in_order))
    std::stable_sort(lines.begin(), lines.end(), in_order);
  print_in_blocks(lines, [&](std::string& out, std::size_t line) { out += texts_[line]; });
}

}  // namespace allot::cli::squeue
