// The files that administrators hand to allot: site files, logs of jobs, and Slurm's configuration.
#include "base/check.h"
#include "base/text/strings.h"
#include "core/core.h"
#include "sim/read/sources.h"
#include "sim/replay.h"
#include "site/site_file.h"
#include "slurm/export/export.h"
#include "slurm/import/import.h"
#include "target.h"

namespace allot::fuzz {
namespace {

// Larger ones are only read, which leaves time for other inputs.
constexpr std::size_t kMostNodesUsed = 16;
constexpr std::size_t kMostJobsReplayed = 8;

void start_core_on(const Site& site) {
  core::Core core{{site}, Calendar::of(site.time_zone).value(), {}, JobId{1}};
  core.start(kNow);
  for (const Node& node : site.nodes) core.hear(kNow, Report{node.name, report::Hello{"boot"}});
  std::ignore = core.submit(kNow, {UserId::root}, {.name = "job", .work_dir = "/"});
  std::ignore = core.advance(kNow);
}

bool site_files(std::string_view input) {
  const site::Reading reading = site::read_site(input);
  for (const site::Finding& finding : reading.findings)
    ALLOT_CHECK(printable(finding.message + finding.fix) == finding.message + finding.fix);
  const auto errors =
      std::ranges::count(reading.findings, site::Finding::Severity::error, &site::Finding::severity);
  ALLOT_CHECK(reading.site.has_value() == (errors == 0));
  if (!reading.site) return false;
  if (reading.site->nodes.size() > kMostNodesUsed) return true;
  start_core_on(*reading.site);
  std::ignore = slurm::exporting::export_site({*reading.site, std::string{input}, "head", {}, kNow});
  return true;
}

bool traces(std::string_view input) {
  const auto trace = sim::read_trace(write_scratch("trace", input));
  if (!trace) return false;
  ALLOT_CHECK(std::ranges::is_sorted(trace->jobs, {}, &sim::TraceJob::submitted));
  for (const sim::TraceJob& job : trace->jobs)
    ALLOT_CHECK(job.run > Seconds{0} && job.run <= job.limit.value_or(sim::Trace::kLongestTime));
  if (trace->jobs.size() > kMostJobsReplayed) return true;
  std::atomic<std::uint64_t> progress = 0;
  const sim::Replay replay = sim::replay(*trace, sim::Scenario::pool(8), progress);
  for (const sim::Fate& fate : replay.fates) ALLOT_CHECK(fate.wait() >= Millis{0} && fate.end > fate.start);
  return !replay.fates.empty();
}

// Whatever is imported must be a site file that allot takes.
bool imports(const slurm::Sources& sources) {
  const auto imported = slurm::import_site(sources, kNow);
  if (imported) ALLOT_CHECK(site::read_site(imported->text).site.has_value());
  return imported.has_value();
}

// With a slash, an Include could name a file outside the scratch folder.
bool may_include_a_path(std::string_view input) {
  std::string text = to_lower(input);
  std::erase_if(text, [](char c) { return c != '/' && (c < 'a' || c > 'z'); });
  return text.find("include") != std::string::npos && text.find('/') != std::string::npos;
}

bool slurm_conf(std::string_view input) {
  if (may_include_a_path(input)) return false;
  const auto parts = parts_of(input, 4);
  write_scratch("gres.conf", parts[1]);
  write_scratch("topology.conf", parts[2]);
  write_scratch("cgroup.conf", parts[3]);
  return imports({write_scratch("slurm.conf", parts[0])});
}

bool slurm_dumps(std::string_view input) {
  for (const char* name : {"gres.conf", "topology.conf", "cgroup.conf"}) write_scratch(name, "");
  const auto parts = parts_of(input, 3);
  slurm::Sources sources{write_scratch("slurm.conf",
                                       "ClusterName=lab\nAccountingStorageEnforce=limits,qos\n"
                                       "NodeName=n[1-4] CPUs=8 RealMemory=8000 Gres=gpu:a100:1\n"
                                       "PartitionName=main Nodes=ALL Default=YES\n")};
  if (!parts[0].empty()) sources.accounting_files.push_back(write_scratch("dump", parts[0]));
  if (!parts[1].empty()) sources.accounting_files.push_back(write_scratch("qos", parts[1]));
  if (!parts[2].empty()) sources.reservations_file = write_scratch("reservations", parts[2]);
  return imports(sources);
}

}  // namespace

Targets file_targets() {
  return {{"site_files", site_files},
          {"traces", traces},
          {"slurm_conf", slurm_conf},
          {"slurm_dumps", slurm_dumps}};
}

}  // namespace allot::fuzz
