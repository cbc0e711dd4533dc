#include "cli/common/filters.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/os/fd.h"
#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"
#include "words/job_spelling.h"

namespace allot::cli {
namespace {

std::optional<StepId> parse_step(std::string_view text) {
  constexpr StepId kNoSuchStep{0xfffffffc};
  if (equals_ignoring_case(text, "batch")) return StepId::batch;
  if (equals_ignoring_case(text, "extern") || equals_ignoring_case(text, "interactive")) return kNoSuchStep;
  const auto index = parse_u32(text);
  return index ? std::optional{StepId{*index}} : std::nullopt;
}

}  // namespace

std::vector<std::string> comma_list(std::string_view text) {
  std::vector<std::string> words(1);
  bool in_brackets = false;
  for (const char c : text) {
    if (c == '[' || c == ']') in_brackets = c == '[';
    if (c == ',' && !in_brackets) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

UserList parse_users(std::string_view list) {
  UserList result;
  for (const std::string_view name : split(list, ',')) {
    if (const auto user = find_user(name)) {
      result.users.push_back(*user);
    } else {
      result.unknown.emplace_back(name);
    }
  }
  return result;
}

std::optional<JobOrStep> parse_job_or_step(std::string_view text) {
  const std::size_t dot = text.find('.');
  auto job = parse_job_selector(text.substr(0, dot));
  if (!job) return std::nullopt;
  if (dot == std::string_view::npos) return JobOrStep{std::move(*job)};
  const auto step = parse_step(text.substr(dot + 1));
  return step ? std::optional{JobOrStep{std::move(*job), step}} : std::nullopt;
}

Result<std::vector<JobOrStep>> parse_jobs_and_steps(std::string_view list) {
  std::vector<JobOrStep> ids;
  for (const std::string& word : comma_list(list)) {
    auto id = parse_job_or_step(trim(word));
    if (!id) return fail(word);
    ids.push_back(std::move(*id));
  }
  return ids;
}

std::vector<JobSelector> selectors_of(const std::vector<JobOrStep>& ids) {
  std::vector<JobSelector> selectors;
  selectors.reserve(ids.size());
  for (const JobOrStep& id : ids) selectors.push_back(id.job);
  return selectors;
}

bool selects_step(const std::vector<JobOrStep>& ids, const Job& job, StepId step) {
  return ids.empty() || std::any_of(ids.begin(), ids.end(), [&](const JobOrStep& id) {
           return id.step.value_or(step) == step && selects(id.job, job);
         });
}

JobSelector selector_for(const Job& job) {
  return job.array ? JobSelector{job.submission->id, job.array->tasks} : JobSelector{job.id};
}

std::string selector_text(const JobSelector& selector) {
  if (!selector.tasks) return std::to_string(number(selector.job));
  const std::string tasks = selector.tasks->to_string();
  return fmt::format("{}_{}", number(selector.job), selector.tasks->size() == 1 ? tasks : '[' + tasks + ']');
}

Result<std::vector<std::string>> parse_nodes(std::string_view text) {
  if (text.find('/') == std::string_view::npos) return expand_hostlist(text);
  constexpr std::size_t kMaxFileBytes = 16 << 20;
  auto file = read_file(std::string(text), kMaxFileBytes);
  ALLOT_TRY(file);
  std::replace_if(file->begin(), file->end(), [](unsigned char c) { return std::isspace(c) != 0; }, ',');
  return expand_hostlist(join(comma_list(without_bom(*file)), ","));
}

bool check_clusters(std::string_view list, std::string_view cluster) {
  for (const std::string_view name : split(list, ',')) {
    if (equals_ignoring_case(name, "all") || equals_ignoring_case(name, cluster)) continue;
    print_error(fmt::format("No cluster '{}' known by database.", name));
    print_error(
        fmt::format("'{}' can't be reached now, or it is an invalid entry for --cluster.  "
                    "Use 'sacctmgr list clusters' to see available clusters.",
                    list));
    return false;
  }
  return true;
}

}  // namespace allot::cli
