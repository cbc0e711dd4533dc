#include "cli/common/refusal_text.h"

#include <fmt/core.h>

#include "base/overloaded.h"
#include "base/text/strings.h"
#include "cli/common/console.h"
#include "cli/common/refusal/parts.h"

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

std::string slurm_line(std::string_view lead, const Rejection& first, const JobRequest* asked) {
  if (first.cause != Cause::gpus) {
    return fmt::format("{}: {}", lead,
                       asked == nullptr ? refusal::step_message(first.cause)
                                        : refusal::job_message(first, asked->resources));
  }
  if (first.allowed > 0) return fmt::format("{}: {}", lead, slurm_message(Cause::node_layout));
  return std::string(slurm_message(first.cause));  // Slurm's command sees this by itself, and has no lead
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

std::vector<std::string> refusal_lines(std::string_view lead, const Refusal& refusal,
                                       const JobRequest* asked) {
  std::vector<std::string> lines;
  const auto add = [&](const std::string& text, std::string_view before = "") {
    if (!text.empty()) lines.push_back(std::string(before) + text);
  };
  const Rejection& first = refusal.rejections.front();
  const bool for_job = asked != nullptr;
  if (for_job) add(refusal::slurm_preamble(first, asked->resources));
  add(slurm_line(lead, first, asked));
  for (const Rejection& each : refusal.rejections)
    add(for_job ? explain(each) : refusal::explain_for_step(each));
  if (for_job) add(refusal::narrowing_text(refusal, *asked));
  if (for_job) add(refusal::outlook_text(refusal));
  add(printable(join(refusal.choices, ", ")), "choose from: ");
  add(refusal::alternatives_text(refusal.alternatives), "it would be accepted with ");
  if (for_job && refusal.nearest)
    add(refusal::nearest_text(*asked, *refusal.nearest), "nearest request that fits: ");
  return lines;
}

void print_failure(std::string_view lead, const CallFailure& failure, const JobRequest* asked) {
  if (const auto* refusal = std::get_if<Refusal>(&failure)) {
    for (const std::string& line : refusal_lines(lead, *refusal, asked)) print_error(line);
  } else {
    print_error(fmt::format("{}: {}", lead, slurm_message(failure)));
  }
}

}  // namespace allot::cli
