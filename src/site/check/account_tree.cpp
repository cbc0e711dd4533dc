#include "site/check/account_tree.h"

#include <fmt/core.h>

#include "site/bounds.h"

namespace allot::site {

AccountTree::AccountTree(Draft& draft) {
  for (const Account& account : draft.site.accounts) accounts_.emplace(account.name, &account);
  for (const Account& account : draft.site.accounts) {
    const auto above = lineage(account.name);
    const Place place = draft.place("accounts." + account.name + ".parent");
    const auto again = std::find(above.begin() + 1, above.end(), &account);
    if (again != above.end()) {
      if (*std::min_element(above.begin(), again) != &account) continue;  // one report for each cycle
      std::string chain;
      for (auto each = above.begin(); each != again; ++each) chain += (*each)->name + " -> ";
      draft.findings.error(place, fmt::format("account {0} is beneath itself: {1}{0}", account.name, chain),
                           "remove one of these parents");
    } else if (std::set(above.begin(), above.end()).size() > bounds::kAccountDepth) {
      draft.findings.error(
          place, fmt::format("account {} is more than {} levels deep", account.name, bounds::kAccountDepth),
          "give it a parent nearer the top");
    }
  }
}

std::vector<const Account*> AccountTree::lineage(std::string_view account) const {
  std::vector<const Account*> found;
  for (auto next = accounts_.find(account); next != accounts_.end() && found.size() <= bounds::kAccountDepth;
       next = accounts_.find(next->second->parent)) {
    found.push_back(next->second);
  }
  return found;
}

AccountTree::Grant AccountTree::grant(const Entitlement& own, std::string_view account_above) const {
  Grant nearest;
  const auto consider = [&](const Entitlement& entitlement) {
    if (nearest.qos == nullptr && !entitlement.qos.empty()) nearest.qos = &entitlement.qos;
    if (nearest.default_qos.empty()) nearest.default_qos = entitlement.default_qos;
  };
  consider(own);
  for (const Account* account : lineage(account_above)) consider(account->entitlement);
  return nearest;
}

}  // namespace allot::site
