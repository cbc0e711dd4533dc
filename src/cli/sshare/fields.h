// The columns of sshare.
#pragma once

#include "cli/accounting/table.h"
#include "model/standing.h"

namespace allot::cli::sshare {

// What running jobs may still use before their time limits, in resources times minutes.
struct RunMinutes {
  std::uint64_t cpus = 0;
  std::uint64_t memory_mib = 0;
  std::uint64_t nodes = 0;
  std::uint64_t billing = 0;
  std::uint64_t gpus = 0;

  RunMinutes& operator+=(const RunMinutes& other);
};

struct Line {
  ShareRow share;
  std::size_t id = 0;
  std::string cluster;
  std::string parent;  // the account above the row
  std::string indented_account;
  RunMinutes running;
};

inline constexpr std::string_view kRunMinutesTitle = "TRESRunMins";

// In alphabetical order, which decides what an abbreviation means.
[[nodiscard]] std::vector<accounting::Field<Line>> all_fields();

[[nodiscard]] std::vector<std::string> default_format(bool long_form, bool with_partition);

}  // namespace allot::cli::sshare
