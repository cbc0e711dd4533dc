#include "trust/token.h"

#include "base/text/strings.h"

namespace allot::trust {
namespace {

// Forging a certificate for a given pin takes a second preimage, for which 128 bits are plenty.
constexpr std::size_t kDigits = 32;

bool is_hex(std::string_view text) {
  return text.size() == kDigits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

Result<Token> Token::parse(std::string_view text) {
  std::string joined = to_lower(without_bom(text));
  std::erase_if(joined, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  const auto parts = split(joined, '/');
  if (parts.size() != 3 || !is_hex(parts[1]) || !is_hex(parts[2]))
    return fail(
        "this is not a whole token; copy all of it, or make another with `allot token` on the controller");
  return Token{std::string{parts[0]}, std::string{parts[1]}, std::string{parts[2]}};
}

std::string pin_of(const Certificate& authority) { return sha256_hex(authority.pem()).substr(0, kDigits); }

std::string fresh_secret() { return random_hex(kDigits / 2); }

}  // namespace allot::trust
