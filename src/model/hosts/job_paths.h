// The paths that a job opens on its nodes before any of its own commands run, and the file systems that they
// lie on. Only text is looked at: where links lead is what the submitting command found, as its user.
#pragma once

#include "model/hosts/file_systems.h"
#include "model/job/request.h"

namespace allot {

enum class PathUse : std::uint8_t { folder, input, output, error };

inline constexpr std::size_t kLinkTargetsPerPath = 4;
inline constexpr std::size_t kLinkTargetsPerJob = 4 * kLinkTargetsPerPath;

// Points into the rules.
struct JobPath {
  PathUse use = PathUse::folder;
  std::string path;    // absolute; it may have patterns such as %j
  std::string target;  // where it leads, if only that is on the file system
  const FileSystem* file_system = nullptr;
  bool is_only_passed = false;  // a ".." leaves it again

  // "the output file /home/ada/logs/%j.out leads to /project/logs/%j.out, and so is on"
  [[nodiscard]] std::string lead_in() const;
};

// The first path on each file system that the job needs. It needs one that a path only passes through too,
// such as /project for "/project/x/../../home".
[[nodiscard]] std::vector<JobPath> paths_of(const HostRules& rules, const JobRequest& request);

// For ResourceRequest::file_systems: those of them that some compute node lacks, sorted.
[[nodiscard]] std::vector<std::string> file_systems_needed(const HostRules& rules, const JobRequest& request);

// Whether the node has each of these. A name that the rules lack binds nothing.
[[nodiscard]] bool has_file_systems(const HostRules& rules, const std::vector<std::string>& names,
                                    std::string_view node);

// The path as the request gives it, made absolute. Empty for a file that is left to its default.
[[nodiscard]] std::string given_path(const JobRequest& request, PathUse use);

// Replaces what JobRequest::link_targets says of one path, by as many of these as it has room for. There each
// is marked as a shell would: "<" for the input, ">" for the output and "2>" for the error.
//
// The files of an srun count only by these, since most of them are opened by srun itself.
void set_link_targets(JobRequest& request, PathUse use, std::vector<std::string> targets);

// Drops the targets of the paths that have changed since `before`.
void forget_stale_links(JobRequest& request, const JobRequest& before);

}  // namespace allot
