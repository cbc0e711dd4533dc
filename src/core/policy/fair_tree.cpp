#include "core/policy/fair_tree.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace allot::core {
namespace {

using Span = std::chrono::duration<double>;
using Indexes = std::vector<std::size_t>;

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

// NOLINTBEGIN(misc-no-recursion): kDeepestAccount bounds it
class Tree {
 public:
  Tree(const Rules& rules, const People& people, const Consumptions& consumptions, Instant now) {
    const Site& site = rules.site();
    for (const Account& each : site.accounts) accounts_[each.parent].emplace(each.name, &each);
    for (const Membership& each : site.memberships) {
      if (!each.of_group) users_[each.account][each.name].shares = each.entitlement.shares;
    }
    for (const auto& [payer, consumption] : consumptions) {
      const Person person = people[payer.first];
      const std::string& account = rules.lineage(payer.second).front()->name;
      const Membership* membership = rules.membership(person, account);
      ShareRow& row = users_[account][person.name];
      row.shares = membership != nullptr ? membership->entitlement.shares : 1;
      row.usage += usage_at(consumption, site.half_life, now);
    }
    add_account(*rules.account(kRootAccount), 0);
  }

  [[nodiscard]] std::vector<ShareRow> ranked() && {
    for (std::size_t index = 0; index < rows_.size(); ++index) weigh_children(index);
    rows_.front().effective_usage = 1;
    unranked_ = rank_ = user_count_;
    rank(children_.front());
    return std::move(rows_);
  }

 private:
  std::size_t add_row(ShareRow row) {
    rows_.push_back(std::move(row));
    children_.emplace_back();
    return rows_.size() - 1;
  }

  std::size_t add_account(const Account& account, std::uint32_t depth) {
    const std::size_t own =
        add_row({.account = account.name, .depth = depth, .shares = account.entitlement.shares});
    Indexes children;
    for (const auto& [name, user] : users_[account.name]) {
      children.push_back(add_row({.account = account.name,
                                  .user = name,
                                  .depth = depth + 1,
                                  .shares = user.shares,
                                  .usage = user.usage}));
      ++user_count_;
    }
    for (const auto& [name, below] : accounts_[account.name]) {
      if (depth < kDeepestAccount) children.push_back(add_account(*below, depth + 1));
    }
    for (const std::size_t child : children) rows_[own].usage += rows_[child].usage;
    children_[own] = std::move(children);
    return own;
  }

  void weigh_children(std::size_t parent) {
    double shares = 0;
    for (const std::size_t child : children_[parent]) shares += rows_[child].shares;
    for (const std::size_t child : children_[parent]) {
      ShareRow& row = rows_[child];
      row.norm_shares = ratio(row.shares, shares);
      row.norm_usage = ratio(row.usage, rows_.front().usage);
      row.effective_usage = ratio(row.usage, rows_[parent].usage);
      const bool unused = row.shares > 0 && row.effective_usage == 0;
      row.level =
          unused ? std::numeric_limits<double>::infinity() : ratio(row.norm_shares, row.effective_usage);
    }
  }

  // Tied users share a rank, with each other and with the best user of a tied account. Tied accounts are one.
  void rank(Indexes siblings) {
    std::stable_sort(siblings.begin(), siblings.end(),
                     [&](std::size_t a, std::size_t b) { return rows_[a].level > rows_[b].level; });
    const std::size_t unranked_at_first = unranked_;
    for (auto next = siblings.begin(); next != siblings.end();) {
      if (unranked_ != unranked_at_first) rank_ = unranked_;
      Indexes below;
      for (const double level = rows_[*next].level; next != siblings.end() && rows_[*next].level == level;
           ++next) {
        below.insert(below.end(), children_[*next].begin(), children_[*next].end());
        if (rows_[*next].user.empty()) continue;
        rows_[*next].factor = static_cast<double>(rank_) / static_cast<double>(user_count_);
        --unranked_;
      }
      rank(std::move(below));
    }
  }

  std::map<std::string, std::map<std::string_view, const Account*>> accounts_;  // by parent
  std::map<std::string, std::map<std::string, ShareRow>> users_;                // by account
  std::vector<ShareRow> rows_;
  std::vector<Indexes> children_;  // of each row
  std::size_t user_count_ = 0;
  std::size_t unranked_ = 0;
  std::size_t rank_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

double accrued(double rate, Millis span, Seconds half_life) {
  const double seconds = Span{std::max(span, Millis{0})}.count();
  if (half_life == Seconds{0}) return rate * seconds;
  const double mean_life = Span{half_life}.count() / std::numbers::ln2;
  return rate * mean_life * -std::expm1(-seconds / mean_life);
}

double usage_at(const Consumption& consumption, Seconds half_life, Instant time) {
  const Millis span = std::max(time - consumption.as_of, Millis{0});
  const double left = half_life == Seconds{0} ? 1 : std::exp2(-(Span{span} / Span{half_life}));
  return (consumption.usage * left) + accrued(consumption.rate, span, half_life);
}

std::vector<ShareRow> share_rows(const Rules& rules, const People& people, const Consumptions& consumptions,
                                 Instant now) {
  return Tree{rules, people, consumptions, now}.ranked();
}

}  // namespace allot::core
