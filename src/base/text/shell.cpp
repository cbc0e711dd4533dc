#include "base/text/shell.h"

#include <algorithm>
#include <cctype>

#include "base/text/strings.h"

namespace allot {

std::string shell_word(std::string_view text) {
  std::string safe = printable(text);
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-+=.,:/@%").find(c) != std::string_view::npos;
  };
  if (!safe.empty() && std::ranges::all_of(safe, is_plain)) return safe;
  std::string quoted = "'";
  for (const char c : safe) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

}  // namespace allot
