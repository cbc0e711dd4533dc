// Requests and responses as plain data.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/result.h"

namespace allot::web {

enum class Status : std::uint16_t {
  ok = 200,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  wrong_method = 405,
  conflict = 409,
  too_large = 413,
  too_many = 429,
  headers_too_large = 431,
  unavailable = 503,
};

// Its message is a sentence for the person at the browser.
struct Failure {
  Status status = Status::unavailable;
  std::string message;
};

template <class T = void>
using Outcome = Result<T, Failure>;

[[nodiscard]] inline tl::unexpected<Failure> refuse(Status status, std::string message) {
  return tl::make_unexpected(Failure{status, std::move(message)});
}

struct Request {
  std::string method;  // HEAD comes as GET
  std::string target;
  std::map<std::string, std::string, std::less<>>
      headers;  // by lower-case name; repeats are joined by commas

  // Empty if it has none.
  [[nodiscard]] std::string_view header(std::string_view name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::string_view{} : found->second;
  }
};

inline constexpr std::string_view kJsonType = "application/json";

struct Response {
  Status status = Status::ok;
  std::string_view media_type = kJsonType;  // a constant
  std::shared_ptr<const std::string> body;  // never null
};

[[nodiscard]] inline Response response_of(std::string body, std::string_view media_type = kJsonType) {
  return {Status::ok, media_type, std::make_shared<const std::string>(std::move(body))};
}

// Takes the one response to a request. Any thread may call it.
using Respond = std::function<void(Response)>;

}  // namespace allot::web
