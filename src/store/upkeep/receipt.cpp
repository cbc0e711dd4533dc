#include "store/upkeep/receipt.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/text/strings.h"

namespace allot::store {
namespace {

constexpr std::size_t kMostBytes = 4096;

}  // namespace

std::optional<Extent> Receipt::read(const std::string& store_path) {
  const std::string text = read_file(store_path + kSuffix, kMostBytes).value_or("");
  const auto [first, second] = cut(cut(text, '\n').first, ' ');
  const auto next_id = parse_u32(first);
  const auto last_event = parse_i64(second.value_or(""));
  if (!next_id || !last_event) return std::nullopt;
  return Extent{JobId{*next_id}, *last_event};
}

Receipt::Receipt(const std::string& store_path)
    : file_(::open((store_path + kSuffix).c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600)) {}

// Of a fixed length, so that it needs no more of a full disk.
void Receipt::write(const Extent& extent) const {
  const std::string line = fmt::format("{:010} {:019}\n", number(extent.next_id), extent.last_event);
  std::ignore = ::pwrite(file_.get(), line.data(), line.size(), 0);
}

}  // namespace allot::store
