// [modules]: sees that this node has Lmod and its tree. The supervisors give them to jobs.
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/os/aside.h"
#include "warden/enforcer.h"

namespace allot::warden {
namespace {

constexpr Seconds kPause{10};
constexpr Seconds kFirstPatience{2};  // jobs may start as soon as the first look is over
constexpr Millis kLaterPatience{20};
constexpr Seconds kLongestSilence{60};

struct Need {
  std::string path;
  int access = F_OK;
  std::string what;
  std::string remedy;

  friend bool operator==(const Need&, const Need&) = default;
};

using Lack = std::optional<std::string>;

std::vector<Need> needs_of(const Modules& modules, const ModuleTree& tree) {
  const std::string install = "install it, or set lmod to its $LMOD_PKG";
  std::vector<Need> needs{{modules.lmod + "/libexec/lmod", X_OK, "Lmod", install},
                          {modules.lmod + "/init/bash", R_OK, "Lmod", install},
                          {"/bin/bash", X_OK, "bash", "install it"}};
  for (const std::string& folder : modules.path_of(tree))
    needs.push_back({folder + '/', X_OK, "the module tree " + tree.name, "mount it, or correct the path"});
  return needs;
}

Lack first_lack(const std::vector<Need>& needs) {
  for (const Need& need : needs) {
    if (::access(need.path.c_str(), need.access) == 0) continue;
    const std::string why = std::generic_category().message(errno);
    return fmt::format("[modules]: {} is missing ({}: {}); {}", need.what, need.path, why, need.remedy);
  }
  return std::nullopt;
}

class ModulesEnforcer final : public Enforcer {
 public:
  explicit ModulesEnforcer(Post post) : post_(std::move(post)), timer_(post_.loop) {}

  void follow(const NodeRules& rules) override {
    const std::optional<Modules>& modules = rules.rules.modules;
    const ModuleTree* tree = modules ? modules->tree_of(rules.node) : nullptr;
    auto needs = tree != nullptr ? needs_of(*modules, *tree) : std::vector<Need>{};
    const bool are_new = std::exchange(needs_, needs) != needs;
    if (are_new) answer_ = {};
    if (tree != nullptr) return look(are_new);
    timer_.cancel();
    post_.breach(modules ? Lack{"[modules]: this node needs one module tree; give it the feature of one, or "
                                "add it to a tree's nodes"}
                         : std::nullopt);
  }

 private:
  // On a thread of its own, since the trees are on a file server, which may hang.
  void ask() {
    answer_ = run_aside([needs = needs_] { return first_lack(needs); });
    asked_at_ = host::Clock::now();
  }

  void look(bool is_first) {
    if (!answer_.valid()) ask();
    if (comes_within(answer_, is_first ? kFirstPatience : kLaterPatience)) {
      post_.breach(answer_.get());
    } else if (is_first || host::Clock::now() - asked_at_ > kLongestSilence) {
      post_.breach(
          "[modules]: the file system of Lmod or the module tree does not answer; see to its server");
    }
    timer_.set(kPause, [this] { look(false); });
  }

  Post post_;
  host::Timer timer_;
  std::vector<Need> needs_;
  std::future<Lack> answer_;  // valid while a look is under way
  host::Clock::time_point asked_at_;
};

}  // namespace

std::unique_ptr<Enforcer> enforce_modules(Post post) {
  return std::make_unique<ModulesEnforcer>(std::move(post));
}

}  // namespace allot::warden
