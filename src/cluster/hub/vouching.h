// How far the controller believes what a host says of its caller. docs/admin/security.md gives the reasons.
#pragma once

#include <functional>

#include "wire/calls.h"

namespace allot::cluster {

enum class Belief : std::uint8_t {
  whole,
  user_only,  // but not groups that the directory does not give that user
  anonymous,  // the call is answered as for a user who has no job and no rights
};

struct Evidence {
  std::function<bool()> has_any_job_there;  // both are of the caller, on the host
  std::function<bool(JobId)> has_job_there;
};

// The error is a sentence for the caller.
[[nodiscard]] Result<Belief> judge(const Site& site, const std::string& host, UserId caller,
                                   const wire::Call& call, const Evidence& evidence);

}  // namespace allot::cluster
