#include "advice/paths/reach.h"

#include <fmt/core.h>

#include <array>
#include <map>
#include <set>

#include "advice/prose.h"
#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "core/fit/demand.h"
#include "model/hosts/job_paths.h"
#include "model/hosts/rules.h"

namespace allot::advice {
namespace {

constexpr int kWarningsPerFileSystem = 3;
constexpr std::size_t kLongestExclusion = 60;

// Those on which it may be placed, whatever is free on them.
std::vector<std::string> nodes_open_to(const Site& site, const JobRequest& request) {
  const ResourceRequest& resources = request.resources;
  const core::Demand demand{resources, {}};
  if (resources.required_nodes.size() >= demand.min_nodes()) return resources.required_nodes;
  std::set<std::string_view> members;
  for (const std::string& name : request.partitions) {
    if (const Partition* partition = named(site.partitions, name))
      members.insert(partition->nodes.begin(), partition->nodes.end());
  }
  if (const Reservation* own = named(site.reservations, request.reservation)) {
    const std::set<std::string_view> reserved(own->nodes.begin(), own->nodes.end());
    std::erase_if(members, [&](std::string_view node) { return !reserved.contains(node); });
  }
  std::vector<std::string> nodes;
  for (const Node& node : site.nodes) {
    const bool is_open = members.contains(node.name) && demand.suits(node) &&
                         (!resources.gpus || core::gpus_of_model(node, demand.gpu_model()) > 0) &&
                         has_file_systems(host_rules_of(site), resources.file_systems, node.name);
    if (is_open) nodes.push_back(node.name);
  }
  return nodes;
}

class Judge {
 public:
  Judge(const Site& site, const JobRequest& request)
      : rules_(host_rules_of(site)), nodes_(nodes_open_to(site, request)) {
    for (const FileSystem& each : rules_.file_systems) {
      auto& lacking = lacking_[&each];
      std::ranges::copy_if(nodes_, std::back_inserter(lacking),
                           [&](const std::string& node) { return !is_mounted_on(each, node); });
    }
  }

  void take(const JobPath& own) {
    if (own.use != PathUse::input && !own.is_only_passed) note_risk(own.lead_in(), *own.file_system);
  }

  // `way` is the path itself, or where it leads. Says whether the job's nodes can all see that.
  bool take(const Mention& mention, const std::string& way) {
    const FileSystem* file_system = file_system_of(rules_, way);
    if (file_system == nullptr) return true;
    const std::string lead_in =
        way == mention.path ? way + " is on" : fmt::format("{} leads to {}, and so is on", mention.path, way);
    if (lacking_[file_system].empty()) {
      note_risk(fmt::format("in line {}, {}", mention.line, lead_in), *file_system);
      return true;
    }
    if (++warned_[file_system] <= kWarningsPerFileSystem) {
      findings_.warnings.push_back(
          {fmt::format("{} {}. {}", lead_in, where_mounted(*file_system), consequence(*file_system)),
           mention.line});
    }
    return false;
  }

  [[nodiscard]] PathFindings findings() && { return std::move(findings_); }

 private:
  [[nodiscard]] std::string consequence(const FileSystem& file_system) const {
    const auto& lacking = lacking_.at(&file_system);
    if (lacking.size() < nodes_.size()) {
      const std::string list = compress_hostlist(lacking);
      return fmt::format("The job may be placed on {}, where it is missing; {}", nodes_text(lacking),
                         list.size() <= kLongestExclusion ? "add that to its --exclude"
                                                          : "a job with its --chdir there never is");
    }
    std::vector<std::string> others;
    for (const FileSystem& each : rules_.file_systems) {
      if (lacking_.at(&each).empty()) others.push_back(each.path);
    }
    const std::string verdict = "The job's nodes cannot see it";
    return others.empty() ? verdict
                          : fmt::format("{}; copy what it needs to {} first", verdict, join(others, " or "));
  }

  void note_risk(const std::string& lead_in, const FileSystem& file_system) {
    std::vector<std::string> risks;
    if (file_system.lacks_backup) risks.emplace_back("which has no backup");
    if (file_system.purged_after)
      risks.push_back("where files are purged after " + span_text(*file_system.purged_after));
    if (risks.empty() || !noted_.insert(&file_system).second) return;
    findings_.notes.push_back(
        printable(sentence(fmt::format("{} file system {}, {}", lead_in, file_system.name, listed(risks))) +
                  " Copy what you want to keep."));
  }

  const HostRules& rules_;
  std::vector<std::string> nodes_;
  std::map<const FileSystem*, std::vector<std::string>> lacking_;  // of `nodes_`
  std::map<const FileSystem*, int> warned_;
  std::set<const FileSystem*> noted_;
  PathFindings findings_;
};

}  // namespace

PathFindings judge_paths(const Site& site, const JobRequest& admitted, const std::vector<Mention>& mentions,
                         const FollowLinks& follow_links) {
  Judge judge{site, admitted};
  for (const JobPath& each : paths_of(host_rules_of(site), admitted)) judge.take(each);
  for (const Mention& mention : mentions) {
    if (!judge.take(mention, mention.path)) continue;
    for (const std::string& way : follow_links(mention.path)) {
      if (!judge.take(mention, way)) break;
    }
  }
  return std::move(judge).findings();
}

bool is_in_private_tmp(std::string_view path, const JobRequest& request) {
  // A working folder beneath the host's stays in place.
  return std::ranges::any_of(std::array{"/tmp", "/dev/shm"}, [&](std::string_view root) {
    const bool keeps_folder = request.work_dir != root && lies_within(request.work_dir, root);
    return lies_within(path, root) && !(keeps_folder && lies_within(path, request.work_dir));
  });
}

}  // namespace allot::advice
