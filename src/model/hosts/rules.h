// The rules of a site that its hosts enforce, and not its scheduler. Each is off unless the file asks for it.
//
// model/site/site.h and model/orders.h only name these types, so that few files pay for including them.
#pragma once

#include "model/hosts/file_systems.h"
#include "model/hosts/guard.h"
#include "model/hosts/modules.h"
#include "model/hosts/network.h"
#include "model/hosts/private_tmp.h"
#include "model/hosts/ssh.h"
#include "model/site/site.h"

namespace allot {

struct HostRules {
  std::optional<PrivateTmp> private_tmp;
  std::optional<SshRule> ssh;
  std::optional<LoginGuard> guard;
  std::optional<NetworkPolicy> network;
  std::vector<FileSystem> file_systems;
  std::optional<Modules> modules;
  UserId first_user{1000};  // those below are the system's, and no rule binds them
  bool rehearsed = false;   // they are known to admission and the answers, and no host enforces them

  [[nodiscard]] bool any() const {
    return private_tmp || ssh || guard || network || !file_systems.empty() || modules;
  }
  static void fields(auto& s, auto& f) {
    f(1, s.private_tmp)(2, s.ssh)(3, s.guard)(4, s.network)(5, s.file_systems)(6, s.modules);
    f(7, s.first_user)(8, s.rehearsed);
  }
};

// All that one node's agent needs in order to enforce them.
struct NodeRules {
  HostRules rules;  // only those that hold there
  Node node;
  std::vector<UserId> administrators;  // besides root
  std::string support;
  GuardBrief guard;

  [[nodiscard]] bool is_administrator(UserId user) const {
    return user == UserId::root || std::count(administrators.begin(), administrators.end(), user) > 0;
  }
  static void fields(auto& s, auto& f) {
    f(1, s.rules)(2, s.node)(3, s.administrators)(4, s.support)(5, s.guard);
  }
};

// None is on if the site has none.
[[nodiscard]] const HostRules& host_rules_of(const Site& site);

// Nothing if none is enforced there. `guard` is left for the caller to fill in.
[[nodiscard]] std::optional<NodeRules> rules_for(const Site& site, const Node& node);

}  // namespace allot
