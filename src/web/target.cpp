#include "web/target.h"

#include <fmt/core.h>

#include <charconv>

#include "base/text/strings.h"

namespace allot::web {
namespace {

Outcome<std::string> unescaped(std::string_view text, char for_plus) {
  constexpr int kHex = 16;
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      plain += text[at] == '+' ? for_plus : text[at];
      continue;
    }
    const std::string_view digits = text.substr(at + 1, 2);
    unsigned char byte = 0;
    const char* end = std::from_chars(digits.begin(), digits.end(), byte, kHex).ptr;
    if (end - digits.begin() != 2 || byte == 0)
      return refuse(Status::bad_request, "The address has a % that stands for no character.");
    plain += static_cast<char>(byte);
    at += 2;
  }
  return plain;
}

}  // namespace

Outcome<std::string> Target::text(std::string_view name, std::size_t most_bytes) const {
  const auto found = query.find(name);
  if (found == query.end()) return "";
  if (found->second.size() <= most_bytes) return found->second;
  return refuse(Status::bad_request, fmt::format("`{}` may have up to {} bytes.", name, most_bytes));
}

Outcome<std::optional<std::uint64_t>> Target::count(std::string_view name, std::uint64_t least,
                                                    std::uint64_t most) const {
  const auto found = query.find(name);
  if (found == query.end()) return std::nullopt;
  const auto value = parse_u64(found->second);
  if (value && *value >= least && *value <= most) return value;
  return refuse(Status::bad_request,
                fmt::format("`{}` must be a whole number from {} to {}.", name, least, most));
}

Outcome<Target> parse_target(std::string_view text) {
  if (!text.starts_with('/')) return refuse(Status::bad_request, "The address must begin with /.");
  const auto [path, query] = cut(text, '?');
  Target target;
  for (const std::string_view part : split(path, '/')) {
    auto plain = unescaped(part, '+');
    ALLOT_TRY(plain);
    target.path.push_back(std::move(*plain));
  }
  for (const std::string_view pair : split(query.value_or(""), '&')) {
    const auto [name, value] = cut(pair, '=');
    auto plain = unescaped(value.value_or(""), ' ');
    ALLOT_TRY(plain);
    target.query.insert_or_assign(std::string(name), std::move(*plain));
  }
  return target;
}

}  // namespace allot::web
