// Reads a site file, as docs/reference/site-file.md describes it, and says all that is wrong with it.
//
// No input makes these fail in any other way than with findings. They look up no user or group. The site is
// as the file declares it: the core adds what is built in, and the daemon resolves the administrators' names.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/site/site.h"

namespace allot::site {

struct Finding {
  enum class Severity : std::uint8_t { warning, error };
  Severity severity = Severity::error;
  std::uint32_t line = 0;    // from 1; 0 if it is about the file as a whole
  std::uint32_t column = 0;  // from 1, in characters
  std::string message;       // this and `fix` are safe for a terminal
  std::string fix;           // may be empty
};

struct Reading {
  std::optional<Site> site;       // absent if there is any error
  std::vector<Finding> findings;  // in the file's order
  bool states_age = false;        // and does not leave that weight to the policy
};

// Does no I/O but to read the zone database.
[[nodiscard]] Reading read_site(std::string_view text);

// A text that has only [problems.NAME].
[[nodiscard]] Result<std::vector<KnownProblem>> read_catalogue(std::string_view text);

// Sets Site::file. Refuses, without waiting, what is not a regular file or is over 4 MiB.
[[nodiscard]] Reading read_site_file(const std::string& path);

// A line for each: "PATH:LINE:COLUMN: error: MESSAGE; FIX".
[[nodiscard]] std::string describe(std::string_view path, const std::vector<Finding>& findings);

}  // namespace allot::site
