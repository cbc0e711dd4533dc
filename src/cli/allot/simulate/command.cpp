#include "cli/allot/simulate/command.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <future>

#include "base/text/strings.h"
#include "cli/allot/answers/source/source.h"
#include "cli/allot/simulate/report.h"
#include "cli/common/console.h"
#include "sim/read/sources.h"
#include "site/site_file.h"
#include "words/refusal.h"

namespace allot::cli {
namespace {

constexpr std::size_t kMostReplays = 32;

tl::unexpected<Error> cluster_failure(const Error& error) {
  return fail("cannot read this cluster's history: " + error.message);
}

Result<sim::Trace> read_own_history(answers::Source& source, std::optional<Instant> since) {
  sim::Trace trace;
  const auto read = source.for_each_job(
      since, [&](const Job& job, const std::string& user) { sim::add_own_job(trace, job, user); });
  if (!read) return cluster_failure(read.error());
  trace.sort();
  return trace;
}

Result<sim::Trace> trace_of(const Simulation& simulation, answers::Source* source) {
  const std::string name = printable(simulation.trace);
  const bool is_own = source != nullptr;
  auto trace = is_own ? read_own_history(*source, simulation.since) : sim::read_trace(simulation.trace);
  if (!trace) return fail(is_own ? trace.error().message : name + ": " + trace.error().message);
  for (const sim::BadLine& bad : trace->bad_lines)
    print_bare_error(fmt::format("{}:{}: skipped: {}", name, bad.line, bad.fault));
  std::erase_if(trace->jobs, [&](const sim::TraceJob& job) { return job.submitted < simulation.since; });
  if (!trace->jobs.empty()) return trace;
  const std::string skipped = trace->skipped.empty() ? "" : "; skipped " + describe_skipped(trace->skipped);
  return fail(
      fmt::format("{} has no job to replay{}{}", name, simulation.since ? " since then" : "", skipped));
}

Result<sim::Scenario> machine_of_trace(const sim::Trace& trace, answers::Source* source) {
  if (source != nullptr) {
    auto site = source->whole_site();
    if (!site) return cluster_failure(site.error());
    return sim::Scenario::of("this cluster", std::move(*site));
  }
  if (trace.processors && *trace.processors <= sim::Trace::kMostProcessors)
    return sim::Scenario::pool(*trace.processors);
  return fail("the trace does not say what machine it is of; give --processors N or --site FILE");
}

// Without its folder, unless that is all that tells it from another.
std::string short_name(const std::string& path, const std::vector<std::string>& all) {
  const auto name = std::filesystem::path{path}.filename();
  const auto is_alike = [&](const std::string& other) {
    return std::filesystem::path{other}.filename() == name;
  };
  return printable(std::count_if(all.begin(), all.end(), is_alike) == 1 ? name.string() : path);
}

Result<> check_plot_file(const Simulation& simulation) {
  std::vector<std::string> inputs = simulation.site_files;
  inputs.push_back(simulation.trace);
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (std::filesystem::equivalent(input, simulation.plot_file, absent))
      return fail("--plot would overwrite " + printable(input) + "; name another file");
  }
  return {};
}

Result<std::vector<sim::Scenario>> named_machines(const Simulation& simulation) {
  std::vector<sim::Scenario> machines;
  for (const std::uint32_t count : simulation.processors) {
    if (count > sim::Trace::kMostProcessors) return fail("--processors takes at most 10 million");
    machines.push_back(sim::Scenario::pool(count));
  }
  for (const std::string& path : simulation.site_files) {
    site::Reading reading = site::read_site_file(path);
    std::fputs(site::describe(path, reading.findings).c_str(), stderr);
    if (!reading.site) return fail("nothing was replayed, since a site file cannot be used");
    if (reading.site->power.saves_power())
      print_note(printable(path) + ": a replay keeps every node powered on");
    machines.push_back(sim::Scenario::of(short_name(path, simulation.site_files), std::move(*reading.site)));
    machines.back().states_age = reading.states_age;
  }
  return machines;
}

std::vector<Replayed> combinations(const std::vector<sim::Scenario>& machines,
                                   const std::vector<SchedulingPolicy>& policies) {
  std::vector<Replayed> all;
  for (const sim::Scenario& machine : machines) {
    for (const SchedulingPolicy policy : policies.empty() ? std::vector{machine.site.policy} : policies) {
      std::string label{name_of(policy)};
      if (machines.size() > 1)
        label = policies.size() > 1 ? fmt::format("{}, {}", machine.machine, label) : machine.machine;
      all.push_back({machine.under(policy), std::move(label)});
    }
  }
  return all;
}

// A terminal gets one line that changes, and a log a line now and then.
void show_progress(std::vector<std::future<void>>& workers, const std::atomic<std::uint64_t>& done,
                   std::uint64_t total) {
  const bool is_terminal = ::isatty(STDERR_FILENO) != 0;
  const Millis pause = is_terminal ? Millis{200} : Seconds{30};
  for (std::future<void>& worker : workers) {
    while (worker.wait_for(pause) != std::future_status::ready) {
      const std::string line =
          fmt::format("Replayed {} of {} jobs ({}%)", done.load(), total, 100 * done / total);
      std::fputs((is_terminal ? '\r' + line : line + '\n').c_str(), stderr);
    }
    worker.get();
  }
  if (is_terminal) std::fputs("\r\x1b[K", stderr);
}

void replay_all(const sim::Trace& trace, std::vector<Replayed>& all) {
  std::atomic<std::uint64_t> done = 0;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t place = next++; place < all.size(); place = next++) {
      Replayed& each = all[place];
      each.replay = sim::replay(trace, each.scenario, done);
      each.measures = sim::measure(trace, each.replay, each.scenario.processors());
    }
  };
  std::vector<std::future<void>> workers(
      std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, all.size()));
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  show_progress(workers, done, trace.jobs.size() * all.size());
}

Result<> write_plot(const std::string& path, const std::string& svg) {
  std::ofstream file{path};
  if (!(file << svg).flush()) return fail_errno("cannot write " + printable(path));
  return {};
}

}  // namespace

Result<int> simulate(const Simulation& simulation, Style style) {
  ALLOT_TRY(check_plot_file(simulation));
  auto machines = named_machines(simulation);
  ALLOT_TRY(machines);
  const auto source =
      simulation.trace == kOwnHistory ? answers::open_source(simulation.wants_slurm) : nullptr;
  const auto trace = trace_of(simulation, source.get());
  ALLOT_TRY(trace);
  if (machines->empty()) {
    auto own = machine_of_trace(*trace, source.get());
    ALLOT_TRY(own);
    machines->push_back(std::move(*own));
  }
  if (machines->size() * simulation.policies.size() > kMostReplays || machines->size() > kMostReplays)
    return fail(fmt::format("at most {} replays can be compared at once", kMostReplays));
  for (const std::string& gap : source ? source->gaps(answers::Topic::simulate) : std::vector<std::string>{})
    print_note(gap);
  std::vector<Replayed> all = combinations(*machines, simulation.policies);
  replay_all(*trace, all);
  for (const Replayed& each : all) {
    for (const auto& [cause, why] : each.replay.refusals)
      print_note(each.label + ": a job was left out: " + explain(why));
  }
  if (std::all_of(all.begin(), all.end(), [](const Replayed& each) { return each.replay.fates.empty(); }))
    return fail("no job ran; skipped " + describe_skipped(all.front().replay.skipped));
  print(style == Style::json ? simulation_json(*trace, all) : simulation_text(*trace, all));
  if (!simulation.plot_file.empty()) ALLOT_TRY(write_plot(simulation.plot_file, simulation_svg(*trace, all)));
  return 0;
}

}  // namespace allot::cli
