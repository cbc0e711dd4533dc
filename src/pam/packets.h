// What allot-login tells the PAM module that started it, as
//
//   allot-login STAGE STATE_FOLDER USER REMOTE_HOST
//
// Its standard output is a packet socket. Each packet is one of these letters, and then text with no NUL.
// The last is a verdict; without one the program has failed.
#pragma once

#include <cstddef>

namespace allot::pam {

enum class Packet : char {
  notice = 'n',    // for the user
  variable = 'v',  // NAME=value, for the session
  mounts = 'm',    // comes with a mount namespace, for the session
  admitted = 'A',
  refused = 'R',  // with the reason, for the user
};

inline constexpr std::size_t kMaxPacketBytes = 16 << 10;

inline constexpr const char* kAccountStage = "account";  // may the user come in?
inline constexpr const char* kOpenStage = "open";        // the same, and the session joins their job
inline constexpr const char* kCloseStage = "close";

// For where the site's rules cannot be read. It is the default of first_uid.
inline constexpr unsigned kUsualFirstUser = 1000;

}  // namespace allot::pam
