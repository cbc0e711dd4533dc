#include "words/refusal.h"

#include <fmt/core.h>

#include "base/text/strings.h"
#include "words/refusal/parts.h"

namespace allot {
namespace {

std::string slurm_line(std::string_view lead, const Rejection& first, const JobRequest* asked) {
  if (first.cause != Cause::gpus) {
    return fmt::format("{}: {}", lead,
                       asked == nullptr ? wording::step_message(first.cause)
                                        : wording::job_message(first, asked->resources));
  }
  if (first.allowed > 0) return fmt::format("{}: {}", lead, slurm_message(Cause::node_layout));
  return std::string(slurm_message(first.cause));  // Slurm's command sees this by itself, and has no lead
}

}  // namespace

std::vector<std::string> refusal_lines(std::string_view lead, const Refusal& refusal,
                                       const JobRequest* asked) {
  std::vector<std::string> lines;
  const auto add = [&](const std::string& text, std::string_view before = "") {
    if (!text.empty()) lines.push_back(std::string(before) + text);
  };
  const Rejection& first = refusal.rejections.front();
  const bool for_job = asked != nullptr;
  if (for_job) add(wording::slurm_preamble(first, asked->resources));
  add(slurm_line(lead, first, asked));
  for (const Rejection& each : refusal.rejections)
    add(for_job ? explain(each) : wording::explain_for_step(each));
  if (for_job) add(wording::narrowing_text(refusal, *asked));
  if (for_job) add(wording::outlook_text(refusal));
  add(printable(join(refusal.choices, ", ")), first.cause == Cause::path_not_mounted
                                                  ? "use a file system that all those nodes have: "
                                                  : "choose from: ");
  add(wording::alternatives_text(refusal.alternatives), "it would be accepted with ");
  if (for_job && refusal.nearest)
    add(wording::nearest_text(*asked, *refusal.nearest), "nearest request that fits: ");
  return lines;
}

}  // namespace allot
