#include "model/hosts/job_paths.h"

#include <array>

#include "model/hosts/rules.h"
#include "model/limits.h"

namespace allot {
namespace {

constexpr std::array kUses{PathUse::folder, PathUse::input, PathUse::output, PathUse::error};
constexpr std::array<std::string_view, kUses.size()> kMarks{"", "<", ">", "2>"};
constexpr std::array kNouns{"working folder", "input file", "output file", "error file"};
// Bounds the work on a path that is made of little else.
constexpr int kMostTurnsBack = 8;

// Nothing if the entry is of another path.
std::optional<std::string_view> target_in(std::string_view entry, PathUse use) {
  const std::string_view mark = kMarks.at(number(use));
  if (!entry.starts_with(mark) || !entry.substr(mark.size()).starts_with('/')) return std::nullopt;
  return entry.substr(mark.size());
}

// A pattern among the folders could stand for any file system that is mounted there.
const FileSystem* file_system_of_pattern(const HostRules& rules, std::string_view path) {
  const std::size_t pattern = path.find_first_of("%\\");
  if (pattern == std::string_view::npos) return file_system_of(rules, path);
  const FileSystem* outer = file_system_of(rules, path.substr(0, path.rfind('/', pattern) + 1));
  if (outer == nullptr || path.find('/', pattern) == std::string_view::npos) return outer;
  const auto may_be_meant = [&](const FileSystem& each) {
    return each.path.starts_with(path.substr(0, pattern));
  };
  return std::ranges::any_of(rules.file_systems, may_be_meant) ? nullptr : outer;
}

// The kernel enters each folder that a ".." then leaves.
std::vector<const FileSystem*> file_systems_along(const HostRules& rules, std::string_view path) {
  constexpr std::string_view kBack = "/../";
  const std::string whole = std::string(path) + (path.ends_with("/..") ? "/" : "");
  std::vector<const FileSystem*> passed;
  std::size_t turn = whole.find(kBack);
  for (int count = 0; turn != std::string::npos && count < kMostTurnsBack; ++count) {
    passed.push_back(file_system_of_pattern(rules, whole.substr(0, turn)));
    while (whole.compare(turn, kBack.size(), kBack) == 0) turn += kBack.size() - 1;
    turn = whole.find(kBack, turn);
  }
  passed.push_back(file_system_of_pattern(rules, whole));
  std::erase(passed, nullptr);
  return passed;
}

}  // namespace

std::string JobPath::lead_in() const {
  const std::string named = "the " + std::string(kNouns.at(number(use))) + ' ' + path;
  const std::string relation = is_only_passed ? " is reached through" : " is on";
  return named + (target.empty() ? "" : " leads to " + target + ", and so") + relation;
}

std::string given_path(const JobRequest& request, PathUse use) {
  const std::string& folder = request.work_dir;
  if (use == PathUse::folder) return folder;
  const JobFiles& files = request.files;
  const std::string& written = use == PathUse::output ? files.output : files.error;
  const std::string& file = use == PathUse::input ? files.input : written;
  if (file.empty() || file.starts_with('/')) return file;
  return folder + (folder.ends_with('/') ? "" : "/") + file;
}

std::vector<JobPath> paths_of(const HostRules& rules, const JobRequest& request) {
  // The steps of a job with no shell bring folders of their own.
  if (rules.file_systems.empty() || request.kind == JobKind::detached) return {};
  std::vector<JobPath> found;
  for (const PathUse use : kUses) {
    const std::string given = given_path(request, use);
    const auto add = [&](std::string_view way) {
      for (const FileSystem* each : file_systems_along(rules, way)) {
        if (std::ranges::count(found, each, &JobPath::file_system) > 0) continue;
        found.push_back({use, given, std::string(way == given ? "" : way), each,
                         each != file_system_of_pattern(rules, way)});
      }
    };
    if (use == PathUse::folder || request.kind == JobKind::batch) add(given);
    for (const std::string& entry : request.link_targets) {
      if (const auto target = target_in(entry, use)) add(*target);
    }
  }
  return found;
}

std::vector<std::string> file_systems_needed(const HostRules& rules, const JobRequest& request) {
  if (std::ranges::all_of(rules.file_systems, &FileSystem::on_all_compute_nodes)) return {};
  std::vector<std::string> names;
  for (const JobPath& each : paths_of(rules, request)) {
    if (!each.file_system->on_all_compute_nodes) names.push_back(each.file_system->name);
  }
  std::ranges::sort(names);
  return names;
}

bool has_file_systems(const HostRules& rules, const std::vector<std::string>& names, std::string_view node) {
  return std::ranges::all_of(names, [&](const std::string& name) {
    const FileSystem* file_system = named(rules.file_systems, name);
    return file_system == nullptr || is_mounted_on(*file_system, node);
  });
}

void set_link_targets(JobRequest& request, PathUse use, std::vector<std::string> targets) {
  std::erase_if(request.link_targets, [&](const std::string& entry) { return target_in(entry, use); });
  // The last is where the path ends up.
  if (targets.size() > kLinkTargetsPerPath)
    targets.erase(targets.begin() + kLinkTargetsPerPath - 1, targets.end() - 1);
  for (const std::string& target : targets) {
    std::string entry = std::string(kMarks.at(number(use))) + target;
    if (entry.size() <= limits::kPathBytes) request.link_targets.push_back(std::move(entry));
  }
}

void forget_stale_links(JobRequest& request, const JobRequest& before) {
  if (request.link_targets.empty()) return;
  for (const PathUse use : kUses) {
    if (given_path(request, use) != given_path(before, use)) set_link_targets(request, use, {});
  }
}

}  // namespace allot
