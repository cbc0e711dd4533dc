// A site's accounts as a tree, with their members and what each inherits.
#pragma once

#include <map>
#include <span>

#include "model/site/site.h"

namespace allot::cli::sacctmgr {

// Somebody to list even if the site does not name them.
struct Visitor {
  std::string name;
  std::vector<std::string> groups;
  std::vector<std::string> accounts_used;
};

struct Member {
  Membership membership;
  std::string through_group;  // for a visitor who is a member by a group's membership
};

struct Branch {
  Account account;
  Entitlement effective;
  std::vector<Member> members;  // users and then groups, both by name
  std::size_t descendants = 0;
};

struct Holder {
  User user;                    // as the site has it, if it does
  std::string default_account;  // in effect
  bool administrator = false;
  bool has_membership = false;
};

// Fails for the site of a daemon from before there were accounts, which may still run after an upgrade.
[[nodiscard]] Result<> check_complete(const Site& site);

// Besides what the site names, it has user root in account root, and each visitor in the accounts of their
// groups. Where jobs may name any account, it has visitors in the accounts that they used, too.
class Directory {
 public:
  // Requires: the site passes check_complete(), and outlives this.
  explicit Directory(const Site& site, const std::vector<Visitor>& visitors = {});

  [[nodiscard]] const Site& site() const { return *site_; }
  // Each account is followed by those beneath it, in order of name.
  [[nodiscard]] std::span<const Branch> branches() const { return branches_; }
  // The account and those beneath it. Empty if there is no such account.
  [[nodiscard]] std::span<const Branch> subtree(const std::string& account) const;
  [[nodiscard]] const Branch* find(const std::string& account) const;
  [[nodiscard]] const std::map<std::string, Holder>& users() const { return users_; }

 private:
  void grow_tree(const std::vector<Account>& accounts);
  Holder& holder(const std::string& name);
  void add_member(Member member);
  void add_visitor(const Visitor& visitor, const std::vector<const Membership*>& of_groups);
  void settle_users();

  const Site* site_;
  std::vector<Branch> branches_;
  std::map<std::string, std::size_t> positions_;
  std::map<std::string, Holder> users_;
};

// `own`, with what it leaves open taken from the effective entitlement above it.
[[nodiscard]] Entitlement inherited(Entitlement own, const Entitlement& above);
// In order of name.
[[nodiscard]] std::vector<std::string> usable_qos(const Entitlement& effective);

// What stands in the column User: the name, or "@NAME" for a group.
[[nodiscard]] std::string member_label(const Membership& membership);

}  // namespace allot::cli::sacctmgr
