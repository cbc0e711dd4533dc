#include "cli/listing/table.h"

#include <numeric>

namespace allot::cli {

SortValue node_order(std::string_view hostlist) {
  constexpr std::size_t kPaddedDigits = 12;
  SortValue value{hostlist.empty() ? 1 : 0};
  const std::size_t in_brackets = hostlist.find('[');
  hostlist = hostlist.substr(0, std::min(hostlist.find(','), hostlist.find_first_of("-]", in_brackets)));
  while (!hostlist.empty()) {
    const std::size_t digits = std::min(hostlist.find_first_not_of("0123456789"), hostlist.size());
    const std::string_view piece = hostlist.substr(0, std::max<std::size_t>(digits, 1));
    if (digits > 0) value.text.append(kPaddedDigits - std::min(digits, kPaddedDigits), '0');
    if (piece != "[") value.text += piece;
    hostlist.remove_prefix(piece.size());
  }
  return value;
}

std::vector<std::size_t> sorted_indexes(const std::vector<SortValue>& values, bool descending) {
  std::vector<std::size_t> indexes(values.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  const auto before = [&](std::size_t a, std::size_t b) {
    return descending ? values[b] < values[a] : values[a] < values[b];
  };
  // Most keys of a long queue are in order already: it has one partition, and priority falls with the id.
  if (!std::is_sorted(indexes.begin(), indexes.end(), before))
    std::stable_sort(indexes.begin(), indexes.end(), before);
  return indexes;
}

}  // namespace allot::cli
