// Who may ask. docs/users/dashboard.md gives the reasons.
#pragma once

#include <optional>

#include "web/server.h"

namespace allot::web {

struct Access {
  std::optional<std::string> secret;  // absent in the public mode
  // Otherwise only this machine's own names pass, on any port. A foreign name that leads here is how a web
  // page would get around the browser's rule of one origin.
  bool takes_any_host = false;
};

// For the pages' own files, which hold no facts, and which a link from anywhere may lead to.
[[nodiscard]] Outcome<> admit_to_files(const Access& access, const Request& request);
[[nodiscard]] Outcome<> admit_to_facts(const Access& access, const Request& request);

// For every response.
[[nodiscard]] Headers guarding_headers(const Access& access);

[[nodiscard]] std::string fresh_secret();
// Makes the file, with a fresh secret, if there is none. Refuses one that another user could read or write.
[[nodiscard]] Result<std::string> lasting_secret(const std::string& path);

}  // namespace allot::web
