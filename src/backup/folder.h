// A backup is a folder for its owner alone:
//
//   version       the format of all this
//   allot.db      the store
//   history.db    the nodes' history, if there is one
//   site.toml     the site file, if there is one
//   authority/    on a cluster of many machines, as in the state folder but without the tokens
//   host/         likewise
//   SHA256SUMS    of every other file, as sha256sum writes it
#pragma once

#include <filesystem>

#include "base/result.h"

namespace allot::backup {

using Path = std::filesystem::path;

inline constexpr const char* kHistoryName = "history.db";
inline constexpr const char* kSiteName = "site.toml";

// Adds the version and the checksums. Gives the size of the whole.
[[nodiscard]] Result<std::uint64_t> seal(const Path& folder);
// Whether it is of a format that we read, safe from other users, and whole but for the nodes' history, which
// a cluster can do without.
enum class Wholeness : std::uint8_t { whole, history_damaged };
[[nodiscard]] Result<Wholeness> verify(const Path& folder);

}  // namespace allot::backup
