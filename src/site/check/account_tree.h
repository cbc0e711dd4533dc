// What an account inherits from those above it.
#pragma once

#include "site/draft.h"

namespace allot::site {

// Refers into the draft's accounts, which must stay as they are.
class AccountTree {
 public:
  // Reports accounts that are beneath themselves, or too far beneath the top.
  explicit AccountTree(Draft& draft);

  // The account and those above it, upwards, as far as the file declares them. Ends even in a cycle.
  [[nodiscard]] std::vector<const Account*> lineage(std::string_view account) const;

  // The nearest that says which QOS may be used, and the nearest that names a default. Each may be empty.
  struct Grant {
    const std::vector<std::string>* qos = nullptr;
    std::string_view default_qos;
  };
  [[nodiscard]] Grant grant(const Entitlement& own, std::string_view account_above) const;

 private:
  std::map<std::string_view, const Account*> accounts_;
};

}  // namespace allot::site
