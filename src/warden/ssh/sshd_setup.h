// Whether this host's sshd asks pam_allot.so about each login, as far as its configuration tells.
#pragma once

#include <optional>
#include <string>

namespace allot::warden {

struct SshdPlaces {
  std::string module;  // ours
  std::string spool;   // this agent's, with no link in it
  std::string pam_folder = "/etc/pam.d";
  std::string vendor_pam_folder = "/usr/lib/pam.d";  // for the files that the first lacks
  std::string sshd_folder = "/etc/ssh";
};

// What is wrong, and what to change, in one line. Nothing if all is well, or if the host has no sshd.
[[nodiscard]] std::optional<std::string> fault_of_sshd(const SshdPlaces& places);

}  // namespace allot::warden
