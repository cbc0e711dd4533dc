// Talks to the supervisors of a user's runs on this host: see host/logins.h.
#pragma once

#include "host/spool.h"
#include "pam/gate.h"

namespace allot::pam {

// Those that have not ended, with no answers yet.
[[nodiscard]] Result<std::vector<Candidate>> runs_of(const host::Spool& spool, UserId user);

// Asks them all at once, and waits no more than a few seconds for their answers. Gives the mount namespace,
// if one came.
Fd consult(const host::Spool& spool, std::vector<Candidate>& runs, host::LoginRequest::Kind kind);

}  // namespace allot::pam
