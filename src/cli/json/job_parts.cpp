#include "cli/json/job_parts.h"

#include "cli/common/accounts_of_host.h"
#include "jobenv/file_names.h"
#include "words/slurm_words.h"

namespace allot::cli::json {
namespace {

JobFiles file_patterns(const Job& job) {
  const JobRequest& request = job.request();
  const auto path = [&](const std::string& pattern, const char* otherwise) -> std::string {
    if (pattern.empty()) return otherwise;
    if (pattern.starts_with('/')) return pattern;
    return request.work_dir + (request.work_dir.ends_with('/') ? "" : "/") + pattern;
  };
  return {.input = path(request.files.input, "/dev/null"),
          .output = path(request.files.output, job.array ? "slurm-%A_%a.out" : "slurm-%j.out"),
          .error = path(request.files.error, "")};
}

}  // namespace

std::optional<std::uint64_t> memory_mib_per(MemoryRequest::Per unit, const Job& job) {
  const auto& memory = job.request().resources.memory;
  return memory && memory->per == unit ? std::optional{memory->mib} : std::nullopt;
}

void job_files(Writer& out, const Job& job, Key input, Key output, Key error) {
  const bool has_files = job.request().kind == JobKind::batch;
  const JobFiles patterns = has_files ? file_patterns(job) : JobFiles{};
  const JobFiles names = has_files ? jobenv::batch_files(job, user_name(job.user())) : JobFiles{};
  out.text(input, patterns.input);
  out.text(output, patterns.output);
  out.text(error, patterns.error);
  out.text("stdin_expanded", names.input);
  out.text("stdout_expanded", names.output);
  out.text("stderr_expanded", patterns.error.empty() ? "" : names.error);
}

std::string raw_step_id(const Job& job, const Step& step) {
  return std::to_string(number(job.id)) + '.' + step_text(step.id);
}

std::string_view distribution(const Step& step) {
  if (step.id == StepId::batch) return "Unknown";
  const Totals all = totals(step.placement);
  return all.tasks > all.nodes ? "Block" : "Cyclic";
}

}  // namespace allot::cli::json
