// A path that the job could not find, since its nodes lack that file system or it had a /tmp of its own.
#include <fmt/core.h>
#include <re2/re2.h>

#include "advice/doctor/catalogue.h"
#include "advice/doctor/examination.h"
#include "advice/paths/reach.h"
#include "advice/prose.h"
#include "base/among.h"
#include "base/text/strings.h"
#include "model/hosts/rules.h"

namespace allot::advice {
namespace {

constexpr std::size_t kMostPathsTried = 20;
constexpr std::string_view kUnmounted = "folder-not-on-node";

struct Miss {
  std::string path;
  std::size_t place = 0;
  bool was_here = false;  // this host has had it since before the job
};

// The last, since a line begins with the name of whatever complains.
std::string path_in(std::string_view line) {
  static const RE2 absolute{R"((?:^|[ '"`=\x98])(/[^\s:'"`\xe2]+))", RE2::Latin1};
  std::string path;
  re2::StringPiece rest{line.substr(std::min(line.size(), line.find(": ")))};
  for (std::string next; RE2::FindAndConsume(&rest, absolute, &next);) path = next;
  return path;
}

// Scripts often look for a file in vain, so a line counts only if it is a known failure, or the file is here.
std::vector<Miss> find_misses(const Examination& exam) {
  static const RE2 missing{"No such file|: can't cd to ", RE2::Latin1};
  std::vector<Miss> misses;
  std::size_t tried = 0;
  for (std::size_t place = 0; place < exam.transcript.size() && tried < kMostPathsTried; ++place) {
    const std::string_view line = exam.transcript[place];
    if (!RE2::PartialMatch(line, missing)) continue;
    ++tried;
    const KnownProblem* owner = exam.sightings.owners[place];
    Miss miss{path_in(line), place};
    if (miss.path.empty() || line.find("execve") != std::string_view::npos ||
        (owner != nullptr && !is_among(owner->name, built_in(kUnmounted).explains)))
      continue;
    miss.was_here = exam.surroundings.had_path(miss.path, exam.job()->run->start);
    if (miss.was_here || owner != nullptr || (exam.has_failed() && work_after(exam, place) == 0))
      misses.push_back(std::move(miss));
  }
  return misses;
}

Finding& add(Examination& exam, const Miss& miss) {
  Lead& lead = exam.add_known(kUnmounted, Basis::log);
  lead.places = {miss.place};
  lead.finding.quotes.push_back(exam.transcript.quote(miss.place));
  if (miss.was_here)
    lead.finding.facts.push_back(plain_text(miss.path) +
                                 " exists on this host, and did before the job started.");
  return lead.finding;
}

bool blame_private_tmp(Examination& exam, const Miss& miss, const HostRules& rules) {
  if (!rules.private_tmp || !is_in_private_tmp(miss.path, exam.job()->request())) return false;
  Finding& finding = add(exam, miss);
  finding.name = "private-tmp";
  finding.cause =
      "The job looked for a file in /tmp or /dev/shm. It has its own on each node, and they begin empty.";
  finding.remedy =
      "Keep the file on a shared file system, or copy it in from the script: with cp for the first node, and "
      "with sbcast for all.";
  return true;
}

bool blame_file_system(Examination& exam, const Miss& miss, const HostRules& rules) {
  const FileSystem* file_system = file_system_of(rules, miss.path);
  if (file_system == nullptr) return false;
  const std::vector<std::string> nodes = node_names(exam.job()->run->placement);
  const auto lacking = [&](const FileSystem& each) {
    std::vector<std::string> found = nodes;
    std::erase_if(found, [&](const std::string& node) { return is_mounted_on(each, node); });
    return found;
  };
  if (lacking(*file_system).empty()) return false;
  Finding& finding = add(exam, miss);
  finding.cause =
      fmt::format("The job needs a file system that is missing on {}.", nodes_text(lacking(*file_system)));
  finding.facts = {plain_text(miss.path) + " is on " + where_mounted(*file_system) + '.'};
  std::vector<std::string> others;
  for (const FileSystem& each : rules.file_systems) {
    if (lacking(each).empty()) others.push_back(path_and_traits(each));
  }
  if (!others.empty())
    finding.remedy = printable("Copy what it needs to " + join(others, " or ") + " first.");
  return true;
}

}  // namespace

void examine_paths(Examination& exam) {
  if (exam.job() == nullptr || !exam.job()->run || exam.lead(kUnmounted) != nullptr) return;
  const HostRules& rules = host_rules_of(exam.surroundings.site);
  if (Lead* full = exam.lead("disk-full"); full != nullptr && rules.private_tmp && !full->finding.of_site)
    full->finding.remedy += " The job's own /dev/shm is no larger than its memory, so for that raise --mem.";
  for (const Miss& miss : find_misses(exam)) {
    if (!rules.rehearsed && (blame_private_tmp(exam, miss, rules) || blame_file_system(exam, miss, rules)))
      return;
    if (!miss.was_here) continue;
    add(exam, miss);
    return;
  }
}

}  // namespace allot::advice
