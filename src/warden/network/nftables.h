// This host's firewall, through the program nft. A library would be loaded by every laptop's daemon too.
#pragma once

#include <string>

#include "base/os/fd.h"

namespace allot::warden {

// Each of these two takes some milliseconds. An error is nft's first line.
[[nodiscard]] Result<> run_nft_script(std::string script);
// Without the values of its counters.
[[nodiscard]] Result<std::string> list_own_table();

// Becomes readable when anybody changes any table. It does not block.
[[nodiscard]] Result<Fd> watch_nftables();
void drop_news(const Fd& watch);

}  // namespace allot::warden
