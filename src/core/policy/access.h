// Which accounts and QOS a user may use. This is judged when a job is submitted, moved, enlarged or
// requeued by its owner. A job that was accepted runs even if the membership ends meanwhile.
//
// A cluster checks no account names until it has an account besides `root`, and likewise for QOS. Unless the
// site file declares accounts, a user who is a member of none may submit with none. An administrator may use
// any account.
#pragma once

#include "base/result.h"
#include "core/policy/rules.h"
#include "model/job/rejection.h"

namespace allot::core {

// Refers to its arguments, which must outlive it.
class Access {
 public:
  Access(const Rules& rules, const Person& person, bool administrator, Instant now);

  // The name as the site spells it, or the default for an empty one. `qos` is the one asked for, if any.
  [[nodiscard]] Result<std::string, Refusal> account(const std::string& asked, const std::string& qos) const;
  [[nodiscard]] Result<std::string, Refusal> qos(const std::string& asked, const std::string& account) const;

  [[nodiscard]] std::vector<std::string> usable_accounts() const;
  [[nodiscard]] std::vector<std::string> usable_qos(const std::string& account) const;

 private:
  struct Granted {
    std::vector<std::string> qos;  // empty if nothing says
    std::string default_qos;
  };

  [[nodiscard]] bool is_current(const Membership* membership) const;
  [[nodiscard]] Result<std::string, Refusal> default_account(const std::string& qos) const;
  [[nodiscard]] Rejection why_no_member(const std::string& account) const;
  [[nodiscard]] Granted granted(const std::string& account) const;
  [[nodiscard]] bool is_listed_by_anyone(const std::string& qos) const;

  const Rules& rules_;
  const Person& person_;
  bool administrator_;
  Instant now_;
  std::vector<const Membership*> memberships_;
};

// A refusal for a name, with some that would do.
[[nodiscard]] tl::unexpected<Refusal> wrong_name(Cause cause, std::string_view name,
                                                 std::vector<std::string> choices = {});

}  // namespace allot::core
