#include "sim/read/sacct.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text/printed.h"
#include "base/text/strings.h"
#include "base/text/times.h"

namespace allot::sim {
namespace {

constexpr std::string_view kCommand =
    "sacct -aXP -S START -o JobID,User,Account,Partition,QOS,Submit,Eligible,End,Elapsed,Timelimit,AllocTRES";

bool is_any_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::any_of(words.begin(), words.end(), [&](auto word) { return equals_ignoring_case(text, word); });
}

bool is_no_time(std::string_view text) { return is_any_of(text, {"", "Unknown", "None"}); }

tl::unexpected<Error> not_a(std::string_view kind, std::string_view text) {
  return fail(fmt::format("'{}' is not {}", text, kind));
}

// Unix seconds are what SLURM_TIME_FORMAT=%s gives.
Result<Instant> instant_in(std::string_view text) {
  constexpr std::size_t kDateLength = 10;
  if (const auto seconds = parse_u32(text)) return Instant{Seconds{*seconds}};
  std::string iso{text};
  if (iso.size() <= kDateLength || iso[4] != '-') return not_a("a time such as 2026-01-31T12:00:00", text);
  if (iso[kDateLength] == ' ') iso[kDateLength] = 'T';
  auto time = parse_instant(iso, Instant{}, Lean::past);
  return time && *time >= Instant{} ? time : not_a("a time such as 2026-01-31T12:00:00", text);
}

Result<Seconds> duration_in(std::string_view text, Seconds unit) {
  const auto span = parse_printed_duration(text, unit);
  if (!span) return not_a("a duration", text);
  if (*span > Trace::kLongestTime) return not_a("a duration under 100 years", text);
  return std::chrono::floor<Seconds>(*span);
}

Result<std::uint32_t> amount_in(std::string_view text, char unit = 0) {
  const auto value = text.empty() ? 0 : parse_printed_amount(text, unit);
  if (!value) return not_a("an amount", text);
  if (*value > INT32_MAX) return not_a("an amount that a job can have", text);
  return static_cast<std::uint32_t>(std::lround(*value));
}

}  // namespace

Result<SacctReader> SacctReader::open(Trace& trace, std::string_view heading) {
  SacctReader reader{trace};
  reader.heading_ = heading;
  for (const std::string_view name : cells_of(heading))
    reader.columns_.emplace(to_lower(name), reader.width_++);
  std::vector<std::string> missing;
  if (!reader.has_any({"submit"})) missing.emplace_back("Submit");
  if (!reader.has_any({"elapsed", "elapsedraw"}) && !(reader.has_any({"start"}) && reader.has_any({"end"})))
    missing.emplace_back("Elapsed");
  if (!reader.has_any({"timelimit", "timelimitraw"})) missing.emplace_back("Timelimit");
  if (!reader.has_any({"alloctres", "reqtres", "alloccpus", "ncpus", "reqcpus"}))
    missing.emplace_back("AllocTRES");
  if (missing.empty()) return reader;
  return fail(fmt::format("its heading lacks {}; make it with `{}`", join(missing, ", "), kCommand));
}

bool SacctReader::has_any(Names columns) const {
  return std::any_of(columns.begin(), columns.end(), [&](auto name) { return columns_.contains(name); });
}

std::string_view SacctReader::cell(Names columns) const {
  for (const std::string_view name : columns) {
    const auto column = columns_.find(name);
    if (column != columns_.end() && !row_[column->second].empty()) return row_[column->second];
  }
  return {};
}

void SacctReader::read(std::string_view line, std::uint64_t number) {
  // Listings may have been put together, or been through a spreadsheet.
  if (line == heading_ || line.find_first_not_of("|- ") == std::string_view::npos) return;
  const auto read = take_row(line).and_then([&] { return read_job(); });
  if (!read) trace_->note_bad_line(number, read.error().message);
}

Result<> SacctReader::take_row(std::string_view line) {
  row_ = cells_of(line);
  // sacct does not quote a bar in a job's name.
  if (const auto name = columns_.find("jobname"); name != columns_.end() && row_.size() > width_) {
    const auto first = row_.begin() + static_cast<std::ptrdiff_t>(name->second);
    row_.erase(first, first + static_cast<std::ptrdiff_t>(row_.size() - width_));
  }
  if (row_.size() == width_) return {};
  return fail(fmt::format("it has {} fields, and the heading has {}", row_.size(), width_));
}

Result<> SacctReader::read_job() {
  if (cell({"jobid", "jobidraw"}).find('.') != std::string_view::npos) return {};
  if ((has_any({"end"}) && is_no_time(cell({"end"}))) ||
      is_any_of(cell({"state"}), {"PENDING", "RUNNING", "SUSPENDED"})) {
    ++trace_->skipped[Skip::unfinished];
    return {};
  }
  TraceJob job{.user = trace_->users.add(std::string{cell({"user", "uid"})}),
               .account = trace_->names.add(std::string{cell({"account"})}),
               .partition = trace_->names.add(std::string{cut(cell({"partition"}), ',').first}),
               .qos = trace_->names.add(std::string{cell({"qos"})})};
  ALLOT_TRY(read_times(job));
  ALLOT_TRY(read_resources(job));
  trace_->add(job);
  return {};
}

Result<> SacctReader::read_times(TraceJob& job) const {
  const auto submitted = instant_in(cell({is_no_time(cell({"eligible"})) ? "submit" : "eligible"}));
  ALLOT_TRY(submitted);
  job.submitted = *submitted;
  const std::string_view limit = cell({"timelimit", "timelimitraw"});
  if (!is_any_of(limit, {"", "UNLIMITED", "Partition_Limit", "INVALID"})) {
    const auto time = duration_in(limit, Minutes{1});
    ALLOT_TRY(time);
    job.limit = *time;
  }
  if (const std::string_view elapsed = cell({"elapsedraw", "elapsed"}); !elapsed.empty())
    return duration_in(elapsed, Seconds{1}).map([&](Seconds run) { job.run = run; });
  if (is_no_time(cell({"start"}))) return {};
  const auto start = instant_in(cell({"start"}));
  ALLOT_TRY(start);
  return instant_in(cell({"end"})).map([&](Instant end) {
    job.run = std::chrono::floor<Seconds>(end - *start);
  });
}

Result<> SacctReader::read_resources(TraceJob& job) const {
  const std::string_view tres = cell({"alloctres", "reqtres"});
  const auto amount = [&](std::string_view name, Names otherwise, char unit = 0) {
    const std::string_view listed = in_tres(tres, name);
    return amount_in(listed.empty() ? cell(otherwise) : listed, unit);
  };
  const auto cpus = amount("cpu", {"alloccpus", "ncpus", "reqcpus"});
  const auto nodes = amount("node", {"allocnodes", "nnodes", "reqnodes"});
  const auto memory_mib = amount("mem", {}, 'M');
  const auto gpus = amount("gres/gpu", {});
  for (const auto* each : {&cpus, &nodes, &memory_mib, &gpus}) ALLOT_TRY(*each);
  ResourceRequest request{.tasks = *cpus};
  if (*nodes > 0) request.min_nodes = request.max_nodes = *nodes;
  if (*cpus > 0 && *memory_mib >= *cpus) request.memory = {MemoryRequest::Per::cpu, *memory_mib / *cpus};
  if (*gpus > 0) request.gpus = {GpuRequest::Per::job, *gpus};
  job.cpus = *cpus;
  job.resources = trace_->resources.add(request);
  return {};
}

}  // namespace allot::sim
