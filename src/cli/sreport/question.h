// What sreport's command line asks for.
#pragma once

#include "base/time.h"
#include "cli/accounting/arguments.h"
#include "cli/accounting/table.h"
#include "model/job/quantity.h"

namespace allot::cli::sreport {

using accounting::Words;

enum class Report : std::uint8_t { utilization, accounts_by_user, users_by_account, top_users };

// How an amount of resource-seconds is shown: as a time, as a share of the cluster's, or as both.
struct TimeFormat {
  std::string_view title = "Minutes";
  std::optional<Seconds> unit = Minutes{1};
  bool percent = false;
};

struct Question {
  Report report = Report::utilization;
  Window period;  // in whole seconds, and not empty
  bool period_given = false;
  // These three let everything through if they are empty.
  Words clusters;
  Words accounts;
  Words users;
  bool tree = false;
  bool group = false;  // one row for all of a user's accounts
  std::uint32_t top_count = 10;

  std::vector<Resource> resources{Resource{}};  // never empty; rows are ranked by the first
  bool resources_given = false;
  bool all_resources = false;  // -T ALL: the site says which they are
  TimeFormat time;
  Words format;
  accounting::TableStyle style;
};

// Prints what is wrong, if anything is.
[[nodiscard]] Result<Question, Exit> read_question(int argc, char** argv, Instant now);

}  // namespace allot::cli::sreport
