#include "cli/submit/links.h"

#include <climits>

#include "base/os/links.h"
#include "base/text/strings.h"
#include "cli/common/accounts_of_host.h"
#include "jobenv/file_names.h"
#include "model/hosts/job_paths.h"

namespace allot::cli::submit {
namespace {

constexpr std::size_t kMostLinks = 40;  // as the kernel follows

// Removes the first part of a relative path, and gives it.
std::string take_part(std::string& path) {
  std::string part = path.substr(0, path.find('/'));
  path.erase(0, part.size() + 1);
  return part;
}

void leave_folder(std::string& folder) {
  if (!folder.empty()) folder.resize(folder.rfind('/'));
}

// %u and %x are known already, and may be the way to a link or to another file system.
std::string with_known_fields(std::string_view pattern, const JobRequest& request) {
  if (pattern.find('\\') != std::string_view::npos) return std::string(pattern);
  std::string name;
  for (std::size_t at = 0; at < pattern.size();) {
    const std::string_view piece = pattern.substr(at, pattern[at] == '%' ? 2 : 1);
    at += piece.size();
    if (piece == "%u" && pattern.find('/', at) != std::string_view::npos) {
      name += user_name(calling_user());
    } else {
      name += piece == "%x" ? std::string_view{request.name} : piece;
    }
  }
  return name;
}

// srun itself opens a file that its tasks share, and one whose lines it labels.
bool is_opened_on_nodes(const Options& options, std::string_view pattern, PathUse use) {
  if (options.program == Program::sbatch) return !pattern.empty();
  return options.program == Program::srun && jobenv::varies_within_step(pattern) && !options.step.pty &&
         (use == PathUse::input || !options.step.label);
}

std::string_view folder_of(std::string_view path) { return path.substr(0, path.rfind('/')); }

std::vector<std::string> targets_of_file(const Options& options, const JobRequest& request, PathUse use,
                                         std::string_view pattern) {
  if (!is_opened_on_nodes(options, pattern, use)) return {};
  const std::string name = with_known_fields(pattern, request);
  const std::string folder = name.starts_with('/') || request.work_dir == "/" ? "" : request.work_dir;
  const std::string path = name.starts_with('/') ? name : folder + '/' + name;
  auto targets = follow_links(path, options.job.work_dir.empty() ? folder.size() : 0);
  if (options.program == Program::srun || folder_of(path) != folder_of(given_path(request, use)))
    targets.insert(targets.begin(), path);
  return targets;
}

}  // namespace

std::vector<std::string> follow_links(std::string_view path, std::size_t real_bytes) {
  std::vector<std::string> spellings;
  std::string real{path.substr(0, real_bytes)};
  std::string rest{path.substr(real_bytes)};
  while (!rest.empty() && rest.size() < PATH_MAX && spellings.size() < kMostLinks) {
    const std::string part = take_part(rest);
    if (part == "..") leave_folder(real);
    if (part.empty() || part == "." || part == "..") continue;
    real.append("/").append(part);
    // Links such as /dev/stdout lead elsewhere for every process.
    if (real == "/proc" || real == "/dev") break;
    const auto target = link_target(real);
    if (!target) continue;
    leave_folder(real);
    if (target->starts_with('/')) real.clear();
    rest.insert(0, rest.empty() || target->ends_with('/') ? *target : *target + '/');
    while (rest.starts_with('/') || rest.starts_with("../")) {
      if (take_part(rest) == "..") leave_folder(real);
    }
    spellings.emplace_back(real).append("/").append(rest);
  }
  return spellings;
}

void note_link_targets(const Options& options, JobRequest& request) {
  // The kernel names the current folder without links.
  if (!options.job.work_dir.empty())
    set_link_targets(request, PathUse::folder, follow_links(request.work_dir));
  const JobFiles& files = request.files;
  for (const auto& [use, pattern] : {std::pair{PathUse::input, &files.input},
                                     {PathUse::output, &files.output},
                                     {PathUse::error, &files.error}}) {
    set_link_targets(request, use, targets_of_file(options, request, use, *pattern));
  }
}

}  // namespace allot::cli::submit
