#include "overview/shares.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace allot::overview {
namespace {

constexpr double kSecondsPerHour = 3600;

struct Branch {
  std::optional<std::size_t> parent;
  double shares_beneath = 0;  // of its children
  double share = 1;           // of the whole cluster
  bool leads_to_user = false;
};

std::vector<Branch> branches_of(const std::vector<ShareRow>& rows, const std::string& user) {
  std::vector<Branch> branches(rows.size());
  std::vector<std::size_t> lineage;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    while (!lineage.empty() && rows[lineage.back()].depth >= rows[at].depth) lineage.pop_back();
    if (!lineage.empty()) {
      branches[at].parent = lineage.back();
      branches[lineage.back()].shares_beneath += rows[at].shares;
    }
    lineage.push_back(at);
    if (rows[at].user != user) continue;
    for (const std::size_t each : lineage) branches[each].leads_to_user = true;
  }
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (!branches[at].parent) continue;
    const Branch& parent = branches[*branches[at].parent];
    branches[at].share = parent.share * rows[at].shares / std::max(1.0, parent.shares_beneath);
  }
  return branches;
}

// A parent always comes before its children in this order, so that what is kept is a tree.
std::vector<std::size_t> rows_kept(const std::vector<ShareRow>& rows, const std::vector<Branch>& branches) {
  std::vector<std::size_t> kept(rows.size());
  std::iota(kept.begin(), kept.end(), 0);
  if (kept.size() <= kSharesShown) return kept;
  std::erase_if(kept, [&](std::size_t at) { return !rows[at].user.empty() && !branches[at].leads_to_user; });
  std::ranges::stable_sort(
      kept, {}, [&](std::size_t at) { return std::tuple{!branches[at].leads_to_user, rows[at].depth}; });
  kept.resize(std::min(kept.size(), kSharesShown));
  std::ranges::sort(kept);
  return kept;
}

}  // namespace

std::vector<ShareLine> share_lines(const std::vector<ShareRow>& rows, const std::string& user) {
  const std::vector<Branch> branches = branches_of(rows, user);
  double all_usage = 0;
  for (std::size_t at = 0; at < rows.size(); ++at) all_usage += branches[at].parent ? 0 : rows[at].usage;
  std::vector<ShareLine> lines;
  for (const std::size_t at : rows_kept(rows, branches)) {
    const ShareRow& row = rows[at];
    lines.push_back({.account = row.account,
                     .user = row.user,
                     .mine = row.user == user,
                     .depth = row.depth,
                     .share = branches[at].share,
                     .usage = all_usage > 0 ? std::min(1.0, row.usage / all_usage) : 0,
                     .usage_hours = row.usage / kSecondsPerHour,
                     .factor = row.user.empty() ? std::nullopt : std::optional{row.factor}});
  }
  return lines;
}

}  // namespace allot::overview
