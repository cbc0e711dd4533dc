#include "backup/report.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "backup/files.h"
#include "base/index_set.h"
#include "base/text/hostlist.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "wire/places.h"

namespace allot::backup {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::uint64_t kMib = 1 << 20;

Json path_or_null(const Path& path) { return path.empty() ? Json{} : Json(path.string()); }

std::string json_text(const Setting& setting, const store::Contents& contents, const Json& more) {
  Json json{{"backup", setting.folder.string()},
            {"state_dir", setting.state_dir.string()},
            {"cluster", contents.cluster},
            {"last_job_id", number(contents.extent.next_id) - 1},
            {"unfinished_jobs", contents.unfinished_jobs}};
  json.update(more);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string jobs_text(const store::Contents& contents) {
  const std::uint32_t last = number(contents.extent.next_id) - 1;
  if (!contents.last_change) return "It has no jobs.";
  return fmt::format("It has the jobs of {} up to id {}, with {} unfinished. The last change was at {}.",
                     contents.cluster, last, contents.unfinished_jobs, format_instant(*contents.last_change));
}

std::vector<std::uint32_t> numbers_of(const std::vector<JobId>& jobs) {
  std::vector<std::uint32_t> numbers;
  numbers.reserve(jobs.size());
  for (const JobId id : jobs) numbers.push_back(number(id));
  return numbers;
}

void add_losses(std::vector<std::string>& lines, const Restored& restored) {
  constexpr std::size_t kMostIdsBytes = 200;
  const store::Losses& losses = restored.losses;
  if (!losses.later_jobs.empty()) {
    const std::string ids = IndexSet::of(numbers_of(losses.later_jobs)).to_string();
    lines.push_back(fmt::format("Of the later jobs, {} had not finished{}.", losses.later_jobs.size(),
                                ids.size() <= kMostIdsBytes ? ": " + ids : ""));
  }
  lines.emplace_back("Drains, reservations and what sacctmgr has set are again as they were at the backup.");
  if (!losses.drains.empty())
    lines.push_back(fmt::format("So {} will be in service again, unless you drain it.",
                                compress_hostlist(losses.drains)));
  if (restored.backup.contents.is_of_old_format)
    lines.emplace_back(
        "The store has been converted, and the release that it is from cannot read it. The backup is "
        "unchanged.");
}

bool has_keys(const std::vector<std::string>& parts) {
  return std::ranges::count(parts, wire::kAuthorityFolder) > 0;
}

std::string text_of(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += printable(line) + '\n';
  return text;
}

void add_next_steps(std::vector<std::string>& lines, const Restored& restored, const Setting& setting) {
  if (!restored.missing_site_file.empty()) {
    const Path copy = setting.folder / kSiteName;
    lines.push_back(fmt::format("The site file {} is missing. Its rules hold as they were last read{}.",
                                restored.missing_site_file.string(),
                                is_there(copy) ? ", and " + copy.string() + " is a copy" : ""));
  }
  if (!has_keys(restored.parts))
    return lines.push_back(fmt::format("`allot up{}` starts the cluster.", setting.state_option));
  lines.emplace_back(
      "Hosts that have joined since must join again, and those revoked since must be revoked again.");
  lines.push_back(fmt::format(
      "Once the old controller is stopped for good, `allot init{} --listen ADDRESS` starts this one.",
      setting.state_option));
}

}  // namespace

std::string report(const Taken& taken, const Setting& setting) {
  if (setting.as_json) {
    return json_text(setting, taken.contents,
                     {{"size_bytes", taken.bytes}, {"parts", taken.parts}, {"warnings", taken.warnings}});
  }
  return text_of({fmt::format("{} is a backup of {}, and takes {}.", setting.folder.string(),
                              setting.state_dir.string(), format_size((taken.bytes + kMib - 1) / kMib)),
                  jobs_text(taken.contents),
                  has_keys(taken.parts)
                      ? "Keep it private: it has the cluster's keys, and the jobs' environments."
                      : "Keep it private: it has the jobs' environments."});
}

std::string report(const Checked& checked, const Setting& setting) {
  if (setting.as_json) return json_text(setting, checked.contents, {{"warnings", checked.warnings}});
  return text_of(
      {setting.folder.string() + " can be restored. Nothing was changed.", jobs_text(checked.contents)});
}

std::string report(const Restored& restored, const Setting& setting) {
  if (setting.as_json) {
    return json_text(setting, restored.backup.contents,
                     {{"next_job_id", number(restored.next_id)},
                      {"held_jobs", numbers_of(restored.setback.value_or(store::Setback{}).held)},
                      {"forgotten_jobs", numbers_of(restored.losses.later_jobs)},
                      {"undrained_nodes", restored.losses.drains},
                      {"warnings", restored.backup.warnings},
                      {"parts", restored.parts},
                      {"set_aside", path_or_null(restored.set_aside)},
                      {"missing_site_file", path_or_null(restored.missing_site_file)}});
  }
  std::vector<std::string> lines{fmt::format("{} has {} from {} again.", setting.state_dir.string(),
                                             join(restored.parts, ", "), setting.folder.string()),
                                 jobs_text(restored.backup.contents)};
  if (!restored.set_aside.empty())
    lines.push_back(fmt::format("What was replaced is in {}.", restored.set_aside.string()));
  if (restored.setback) {
    std::ranges::move(store::describe(*restored.setback, setting.state_dir / store::kHeldListName),
                      std::back_inserter(lines));
  } else {
    lines.push_back(fmt::format("No job is held, and new ids begin at {}.", number(restored.next_id)));
  }
  if (restored.guessed_ids)
    lines.emplace_back("The ids leave a gap, since nothing here shows which were given out since.");
  add_losses(lines, restored);
  add_next_steps(lines, restored, setting);
  return text_of(lines);
}

}  // namespace allot::backup
