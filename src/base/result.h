// Expected failures are values. A broken invariant is not one: see check.h.
#pragma once

#include <string>
#include <string_view>
#include <tl/expected.hpp>

namespace allot {

// What went wrong, as a sentence for the person who can mend it, with no program name or final newline.
struct Error {
  std::string message;
  int system_code = 0;  // errno, when a system call failed
};

template <class T = void, class E = Error>
using Result = tl::expected<T, E>;

[[nodiscard]] tl::unexpected<Error> fail(std::string message);

// "WHAT: No such file or directory", from the current errno.
[[nodiscard]] tl::unexpected<Error> fail_errno(std::string_view what);

}  // namespace allot

// Returns the error of a failed Result from the enclosing function.
#define ALLOT_TRY(result)                                                              \
  do {                                                                                 \
    if (auto&& tried_ = (result); !tried_) return tl::make_unexpected(tried_.error()); \
  } while (false)
