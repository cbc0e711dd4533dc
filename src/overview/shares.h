// The tree of fair shares, cut down to what a page can show.
#pragma once

#include "model/standing.h"
#include "model/watch/overview.h"

namespace allot::overview {

inline constexpr std::size_t kSharesShown = 300;

// `rows` are in the order of the tree; only their names, depth, `shares`, `usage` and `factor` are read.
// Of a larger tree it keeps the user's own branches, and then the accounts that are nearest to the top.
[[nodiscard]] std::vector<ShareLine> share_lines(const std::vector<ShareRow>& rows, const std::string& user);

}  // namespace allot::overview
