#include "base/result.h"

#include <cerrno>
#include <system_error>

namespace allot {

tl::unexpected<Error> fail(std::string message) { return tl::make_unexpected(Error{std::move(message)}); }

tl::unexpected<Error> fail_errno(std::string_view what) {
  const int code = errno;
  return tl::make_unexpected(Error{std::string(what) + ": " + std::generic_category().message(code), code});
}

}  // namespace allot
