// Reads a service's PAM configuration, as pam.conf(5) describes it.
#pragma once

#include <string>
#include <vector>

namespace allot::warden {

struct PamLine {
  std::string control;  // in lower case, without brackets
  std::string module;
  std::vector<std::string> arguments;
  bool in_substack = false;  // it cannot end the whole stack
};

// The lines of one type, such as "session", in the order in which they run, with those of included files. A
// file is looked for in each of `folders`.
[[nodiscard]] std::vector<PamLine> pam_stack(const std::vector<std::string>& folders,
                                             const std::string& service, const std::string& type);

}  // namespace allot::warden
