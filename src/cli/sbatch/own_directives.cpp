// #ALLOT lines, and their variables: what only allot can do. To Slurm they are comments, and since they are
// no options of sbatch, they take no abbreviation away from one.
#include <fmt/core.h>

#include <cstdlib>

#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "cli/sbatch/directives.h"

namespace allot::cli::sbatch {
namespace {

using submit::mistake;
using submit::Mistake;

constexpr std::string_view kRetryOption = "--retry-mem";
constexpr const char* kRetryVariable = "ALLOT_RETRY_MEM";

Result<void, Mistake> set_retry_memory(JobRequest& job, std::string_view value, const std::string& where) {
  const auto mib = parse_size_mib(value);
  if (!mib) return mistake({fmt::format("{}: {}", where, mib.error().message)});
  job.retry_memory_mib = *mib > 0 ? std::optional{*mib} : std::nullopt;
  return {};
}

void warn_if_idle(submit::Options& options, std::uint32_t line) {
  JobRequest& job = options.job;
  const auto& memory = job.resources.memory;
  const auto idle = [&](std::string_view why) {
    options.warnings.push_back({fmt::format("{} has no effect {}", kRetryOption, why), line});
    job.retry_memory_mib.reset();
  };
  if (!job.requeue) return idle("with --no-requeue; remove one of them");
  if (memory && (memory->mib == 0 || memory->mib >= *job.retry_memory_mib))
    idle("unless it is more than the job asks for; it is the most for a node, as in --retry-mem=64G");
}

}  // namespace

Result<void, Mistake> apply_own(submit::Options& options, const Directives& directives) {
  const Words& words = directives.allot;
  std::uint32_t line = 0;
  for (auto word = words.begin(); word != words.end(); ++word) {
    line = word->line;
    auto [name, value] = cut(word->text, '=');
    // A later allot may know more, and Slurm runs the script whatever these lines say.
    if (name != kRetryOption) {
      options.warnings.push_back(
          {fmt::format("#ALLOT {} has no effect; the only such option is {}=SIZE", name, kRetryOption),
           line});
      continue;
    }
    if (!value && word + 1 != words.end()) value = (++word)->text;
    ALLOT_TRY(
        set_retry_memory(options.job, value.value_or(""), fmt::format("line {}: {}", line, kRetryOption)));
  }
  if (const char* value = std::getenv(kRetryVariable); value != nullptr && *value != '\0') {
    ALLOT_TRY(set_retry_memory(options.job, value, kRetryVariable));
    line = 0;
  }
  if (options.job.retry_memory_mib) warn_if_idle(options, line);
  return {};
}

}  // namespace allot::cli::sbatch
