#include "cli/common/failure_text.h"

#include <fmt/core.h>

#include "base/overloaded.h"
#include "cli/common/console.h"

namespace allot::cli {
namespace {

// Slurm has no message of its own for these, so the one that stands in says little.
bool is_vague(Cause cause) {
  switch (cause) {
    case Cause::malformed:
    case Cause::unavailable:
    case Cause::over_limit:
    case Cause::declared_in_file:
    case Cause::stale_revision:
    case Cause::in_use:
    case Cause::contradiction:
    case Cause::not_vouched:
    case Cause::no_site_command:
    case Cause::node_state:
    case Cause::bad_site_file: return true;
    default: return false;
  }
}

}  // namespace

std::string slurm_message(const CallFailure& failure) {
  const auto of_refusal = [](const Refusal& refusal) {
    const Rejection& first = refusal.rejections.front();
    std::string message(slurm_message(first.cause));
    if (const std::string details = explain(first); is_vague(first.cause) && !details.empty())
      message += ": " + details;
    return message;
  };
  return std::visit(Overloaded{[](const Error& error) { return error.message; }, of_refusal}, failure);
}

void print_failure(std::string_view lead, const CallFailure& failure, const JobRequest* asked) {
  if (const auto* refusal = std::get_if<Refusal>(&failure)) {
    for (const std::string& line : refusal_lines(lead, *refusal, asked)) print_error(line);
  } else {
    print_error(fmt::format("{}: {}", lead, slurm_message(failure)));
  }
}

}  // namespace allot::cli
