#include "cli/allot/answers/checked.h"

#include "advice/check.h"
#include "advice/prose.h"

namespace allot::cli::answers {

void Checked::accept(const JobRequest& asked, const advice::Quote& quote, const Site& site) {
  accepted = true;
  adjustments = advice::adjustments(asked, quote, site);
  notes = {advice::start_text(asked, quote, wall_clock()), advice::cost_text(asked, quote)};
  forecast = quote.forecast;
  billing = quote.bill.billing;
  most_hours = advice::most_cost(asked, quote);
}

void Checked::refuse(std::vector<std::string> lines) {
  accepted = false;
  errors = std::move(lines);
}

void Checked::leave_open(const Error& why) {
  notes.push_back("The site's rules were not checked. " + advice::sentence(why.message));
}

std::uint32_t line_with(std::string_view script, std::string_view text) {
  const std::size_t at = script.find(text);
  return at == std::string_view::npos
             ? 0
             : static_cast<std::uint32_t>(std::ranges::count(script.substr(0, at), '\n') + 1);
}

}  // namespace allot::cli::answers
