#include "backup/report.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "wire/places.h"

namespace allot::backup {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::uint64_t kMib = 1 << 20;

Json path_or_null(const Path& path) { return path.empty() ? Json{} : Json(path.string()); }

std::string json_text(const Setting& setting, const store::Contents& contents, const Json& more) {
  Json json{{"backup", setting.folder.string()},
            {"state_dir", setting.state_dir.string()},
            {"last_job_id", number(contents.extent.next_id) - 1},
            {"unfinished_jobs", contents.unfinished_jobs}};
  json.update(more);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string jobs_text(const store::Contents& contents) {
  const std::uint32_t last = number(contents.extent.next_id) - 1;
  if (last == 0) return "It has no jobs.";
  return fmt::format("It has the jobs up to id {}, with {} unfinished.", last, contents.unfinished_jobs);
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
    lines.push_back(
        fmt::format("The site file {} is missing. Its rules hold as they were last read, and {} is a copy.",
                    restored.missing_site_file.string(), (setting.folder / kSiteName).string()));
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

std::string report(const Restored& restored, const Setting& setting) {
  if (setting.as_json) {
    Json held = Json::array();
    for (const JobId id : restored.setback.value_or(store::Setback{}).held) held.push_back(number(id));
    return json_text(setting, restored.contents,
                     {{"next_job_id", number(restored.next_id)},
                      {"held_jobs", held},
                      {"parts", restored.parts},
                      {"set_aside", path_or_null(restored.set_aside)},
                      {"missing_site_file", path_or_null(restored.missing_site_file)}});
  }
  std::vector<std::string> lines{fmt::format("{} has {} from {} again.", setting.state_dir.string(),
                                             join(restored.parts, ", "), setting.folder.string()),
                                 jobs_text(restored.contents)};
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
  add_next_steps(lines, restored, setting);
  return text_of(lines);
}

}  // namespace allot::backup
