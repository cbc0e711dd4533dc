#include "web/access.h"

#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/check.h"
#include "base/os/fd.h"
#include "base/text/strings.h"

namespace allot::web {
namespace {

constexpr std::size_t kSecretBytes = 24;
constexpr std::size_t kShortestSecret = 16;
constexpr std::size_t kLongestSecret = 256;
constexpr std::string_view kSecretLetters =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_";

bool is_own_host(std::string_view host) {
  if (const std::size_t colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']')) {
    if (!parse_u32(host.substr(colon + 1))) return false;
    host = host.substr(0, colon);
  }
  const bool is_numeric = host.find_first_not_of("0123456789.") == std::string_view::npos;
  return equals_ignoring_case(host, "localhost") || host == "[::1]" ||
         (is_numeric && host.starts_with("127."));
}

// Another port of localhost is "same-site", and may be another user's.
bool is_from_elsewhere(const Request& request) {
  const std::string_view site = request.header("sec-fetch-site");
  if (!site.empty() && site != "same-origin" && site != "none") return true;
  if (!request.headers.contains("origin")) return false;
  const auto is_origin = [origin = request.header("origin")](const std::string& scheme,
                                                             std::string_view host) {
    return equals_ignoring_case(origin, scheme + "://" + std::string(host));
  };
  return !is_origin("http", request.header("host")) && !is_origin("https", request.header("host"));
}

// The time that it takes depends only on the secret's length.
bool is_secret(std::string_view given, const std::string& secret) {
  volatile unsigned difference = given.size() == secret.size() ? 0 : 1;
  const std::string_view compared = given.size() == secret.size() ? given : secret;
  for (std::size_t at = 0; at < secret.size(); ++at)
    difference = difference | static_cast<unsigned char>(compared[at] ^ secret[at]);
  return difference == 0;
}

Result<std::string> read_secret(const std::string& path) {
  const Fd file{::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)};
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) return fail_errno(path);
  if (!S_ISREG(status.st_mode) || status.st_uid != ::geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
    return fail(path + " must be a file of yours that nobody else can read or write, as after `chmod 600`");
  std::string secret{trim(read_all(file.get(), kLongestSecret + 1).value_or(""))};
  if (secret.size() < kShortestSecret || secret.find_first_not_of(kSecretLetters) != std::string::npos)
    return fail(path + " must hold 16 to 256 letters, digits, - or _; remove it to have one made");
  return secret;
}

}  // namespace

Outcome<> admit_to_files(const Access& access, const Request& request) {
  if (access.takes_any_host || is_own_host(request.header("host"))) return {};
  return refuse(Status::forbidden, "This dashboard answers only as localhost or 127.0.0.1.");
}

Outcome<> admit_to_facts(const Access& access, const Request& request) {
  ALLOT_TRY(admit_to_files(access, request));
  if (is_from_elsewhere(request)) return refuse(Status::forbidden, "Another site's page may not ask this.");
  if (!access.secret) return {};
  const auto [scheme, given] = cut(request.header("authorization"), ' ');
  if (equals_ignoring_case(scheme, "Bearer") && is_secret(trim(given.value_or("")), *access.secret))
    return {};
  return refuse(Status::unauthorized, "This needs the secret. Open the link that `allot web` printed.");
}

Headers guarding_headers(const Access& access) {
  const std::string policy =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
      "base-uri 'none'; form-action 'none'";
  Headers headers{{"Content-Security-Policy", access.secret ? policy + "; frame-ancestors 'none'" : policy},
                  {"X-Content-Type-Options", "nosniff"},
                  {"Referrer-Policy", "no-referrer"},
                  {"Cache-Control", "no-store"}};
  if (!access.secret) return headers;
  headers.insert(headers.end(), {{"X-Frame-Options", "DENY"},
                                 {"Cross-Origin-Opener-Policy", "same-origin"},
                                 {"Cross-Origin-Resource-Policy", "same-origin"}});
  return headers;
}

std::string fresh_secret() {
  std::array<unsigned char, kSecretBytes> bytes{};
  ALLOT_CHECK(::getrandom(bytes.data(), bytes.size(), 0) == kSecretBytes);
  std::string secret;
  for (const unsigned char byte : bytes) secret += {kSecretLetters[byte >> 4], kSecretLetters[byte & 15]};
  return secret;
}

Result<std::string> lasting_secret(const std::string& path) {
  const Fd made{::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)};
  if (!made && errno != EEXIST) return fail_errno(path);
  if (made) ALLOT_TRY(write_all(made.get(), fresh_secret() + '\n'));
  return read_secret(path);
}

}  // namespace allot::web
