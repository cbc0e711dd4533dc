#include "wire/places.h"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <optional>

namespace allot::wire {
namespace {

// The XDG specification says to ignore a relative path.
std::optional<std::string> folder_from(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value != '/') return std::nullopt;
  return value;
}

std::string home_folder() {
  if (auto home = folder_from("HOME")) return *home;
  const passwd* entry = ::getpwuid(::geteuid());
  return entry != nullptr ? entry->pw_dir : "";
}

}  // namespace

Places own_places() {
  const auto state_home = folder_from("XDG_STATE_HOME");
  if (::geteuid() == 0 && !state_home) return {"/var/lib/allot", kSystemSocket};
  const auto runtime = folder_from("XDG_RUNTIME_DIR");
  const std::string link_dir = runtime ? *runtime + "/allot" : "/tmp/allot-" + std::to_string(::geteuid());
  const std::string state_dir =
      (state_home ? *state_home : home_folder() + "/.local/state") + "/allot/" + short_host_name();
  return {state_dir, state_dir + '/' + kSocketName, link_dir + '/' + kSocketName};
}

std::string short_host_name() {
  std::array<char, HOST_NAME_MAX + 1> buffer{};
  ::gethostname(buffer.data(), buffer.size() - 1);
  const std::string name = buffer.data();
  return name.substr(0, name.find('.'));
}

}  // namespace allot::wire
