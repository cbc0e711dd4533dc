// What an administrator carries to a host, so that it and the controller can believe each other.
#pragma once

#include "trust/crypto.h"

namespace allot::trust {

struct Token {
  std::string controller;  // its address
  std::string pin;         // of the authority's certificate
  std::string secret;

  // "ADDRESS/PIN/SECRET". Reading ignores white space, which a terminal may have put in, and the digits'
  // case.
  [[nodiscard]] std::string text() const { return controller + '/' + pin + '/' + secret; }
  [[nodiscard]] static Result<Token> parse(std::string_view text);
};

[[nodiscard]] std::string pin_of(const Certificate& authority);
[[nodiscard]] std::string fresh_secret();

}  // namespace allot::trust
