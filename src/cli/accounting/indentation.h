// How sshare and sacctmgr draw the tree of accounts.
#pragma once

#include <map>
#include <string>

namespace allot::cli::accounting {

// Takes the rows that are printed, from the top down. A row stands one space further in than the account
// above it, or at the margin if that account was not printed.
class Indentation {
 public:
  [[nodiscard]] std::string of_account(const std::string& account, const std::string& parent) {
    return std::string(depths_[account] = depth_beneath(parent), ' ') + account;
  }
  [[nodiscard]] std::string of_member(const std::string& account) const {
    return std::string(depth_beneath(account), ' ') + account;
  }

 private:
  [[nodiscard]] std::size_t depth_beneath(const std::string& account) const {
    const auto found = depths_.find(account);
    return found == depths_.end() ? 0 : found->second + 1;
  }

  std::map<std::string, std::size_t> depths_;
};

}  // namespace allot::cli::accounting
