#include "web/log_window.h"

#include <algorithm>
#include <bit>

namespace allot::web {
namespace {

constexpr std::size_t kLongestCharacter = 4;

// 0 for ASCII, 1 within a character, and otherwise the length of the character that it begins.
std::size_t leading_ones(char byte) { return std::countl_one(static_cast<unsigned char>(byte)); }

}  // namespace

std::uint64_t start_of_window(std::uint64_t size, std::optional<std::uint64_t> asked) {
  if (asked && *asked <= size && size - *asked <= kMostLogBytes) return *asked;
  return size - std::min(size, kLogTailBytes);
}

std::size_t drop_broken_start(std::string& text) {
  std::size_t count = 0;
  while (count < std::min(text.size(), kLongestCharacter - 1) && leading_ones(text[count]) == 1) ++count;
  text.erase(0, count);
  return count;
}

void drop_unfinished_end(std::string& text) {
  for (std::size_t back = 1; back <= std::min(text.size(), kLongestCharacter - 1); ++back) {
    const std::size_t length = leading_ones(text[text.size() - back]);
    if (length == 1) continue;
    if (length > back && length <= kLongestCharacter) text.resize(text.size() - back);
    return;
  }
}

}  // namespace allot::web
