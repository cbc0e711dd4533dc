// [ssh]: sees that sshd asks the PAM module, which then needs only the spool and the supervisors.
#include "warden/enforcer.h"

#include <unistd.h>

#include "host/process/programs.h"
#include "warden/ssh/sshd_setup.h"

namespace allot::warden {
namespace {

constexpr Seconds kUsualPause{30};
constexpr Seconds kPauseInBreach{2};

class SshEnforcer final : public Enforcer {
 public:
  explicit SshEnforcer(Post post) : post_(std::move(post)), timer_(post_.loop) {}

  void follow(const NodeRules& rules) override {
    if (rules.rules.ssh) return check(rules);
    timer_.cancel();
    post_.breach(std::nullopt);
  }

 private:
  void check(const NodeRules& rules) {
    const auto found = fault(rules);
    post_.breach(found ? std::optional{"[ssh] " + *found} : std::nullopt);
    timer_.set(found ? kPauseInBreach : kUsualPause, [this, &rules] { check(rules); });
  }

  [[nodiscard]] std::optional<std::string> fault(const NodeRules& rules) const {
    if (::geteuid() != 0) return "needs an agent that is root";
    // If the file were lost the module would let everybody in, and if it were damaged nobody.
    if (const auto kept = post_.spool.keep_rules(&rules); !kept)
      return "cannot store the rules for the PAM module: " + kept.error().message;
    const std::string module = host::beside_own_program("pam_allot.so");
    for (const std::string& file : {module, host::beside_own_program("allot-login")}) {
      if (::access(file.c_str(), F_OK) != 0) return file + " is missing; install allot again";
    }
    return fault_of_sshd({module, post_.spool.path()});
  }

  Post post_;
  host::Timer timer_;
};

}  // namespace

std::unique_ptr<Enforcer> enforce_ssh(Post post) { return std::make_unique<SshEnforcer>(std::move(post)); }

}  // namespace allot::warden
