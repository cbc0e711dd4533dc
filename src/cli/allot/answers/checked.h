// What `allot check` has found.
#pragma once

#include "advice/quote.h"
#include "cli/allot/answers/script.h"

namespace allot::cli::answers {

struct Checked {
  std::string script;
  std::optional<bool> accepted;  // unknown if no cluster could be asked
  std::vector<Remark> warnings;
  std::vector<std::string> errors;
  std::vector<std::string> adjustments;
  std::vector<std::string> notes;
  std::optional<Forecast> forecast;
  std::optional<std::uint64_t> billing;
  std::optional<double> most_hours;

  void accept(const JobRequest& asked, const advice::Quote& quote, const Site& site);
  void refuse(std::vector<std::string> lines);
  void leave_open(const Error& why);
};

// The first that has the text, from 1; else 0.
[[nodiscard]] std::uint32_t line_with(std::string_view script, std::string_view text);

}  // namespace allot::cli::answers
