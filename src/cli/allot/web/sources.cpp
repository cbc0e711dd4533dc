#include "cli/allot/web/sources.h"

#include <array>

#include "advice/doctor/logs/log_file.h"
#include "advice/prose.h"
#include "base/os/capture.h"
#include "base/text/strings.h"
#include "cli/allot/metrics/metrics.h"
#include "jobenv/file_names.h"
#include "web/log_window.h"

namespace allot::cli::dashboard {
namespace {

constexpr CaptureLimits kAdviceLimits{Minutes{2}, 16 << 20};
constexpr std::array kAdviceCommands{"why", "doctor", "fit"};  // by web::Advice

std::string why_no_log(const Job& job) {
  if (job.request().kind != JobKind::batch)
    return "It is not a batch job, so its output goes to srun or salloc.";
  if (job.run && !job.configuring()) return "";
  return job.outcome ? "It never started, so it has no log." : "It has not started yet.";
}

Result<> read_part(web::LogPart& part, const Job& job, std::optional<std::uint64_t> asked) {
  if (part.path == "/dev/null") return fail("it goes to /dev/null");
  const auto file = advice::LogFile::open(part.path, job.submission->owner);
  ALLOT_TRY(file);
  part.offset = web::start_of_window(file->size(), asked);
  auto bytes = file->read(part.offset, file->size() - part.offset);
  ALLOT_TRY(bytes);
  part.text = std::move(*bytes);
  if (part.offset != asked && part.offset > 0) part.offset += web::drop_broken_start(part.text);
  if (!job.settled()) web::drop_unfinished_end(part.text);
  return {};
}

}  // namespace

std::string id_text(const JobSelector& job) {
  return std::to_string(number(job.job)) + (job.tasks ? '_' + job.tasks->to_string() : "");
}

web::Failure unavailable(const Error& error) {
  return {web::Status::unavailable, advice::sentence(error.message)};
}

web::Failure no_such(std::string_view kind) {
  return {web::Status::not_found, "There is no such " + std::string(kind) + '.'};
}

std::string_view CommonSource::engine() const { return engine_ == advice::Engine::slurm ? "slurm" : "allot"; }

// In a process of its own, whose memory goes with it: `why` takes a copy of the whole queue.
web::Outcome<std::string> CommonSource::advise(const JobSelector& job, web::Advice advice) {
  Invocation command{{"/proc/self/exe", kAdviceCommands.at(number(advice)), "--json", id_text(job)},
                     own_environment()};
  if (engine_ == advice::Engine::slurm) command.words.emplace_back("--slurm");
  auto ran = std::move(capture({&command, 1}, kAdviceLimits).front());
  if (!ran)
    return tl::make_unexpected(
        unavailable({"allot " + command.words[1] + " failed: " + ran.error().message}));
  if (ran->status == 0) return std::move(ran->out);
  constexpr std::string_view kLead = "error: ";
  const std::string_view said = trim(ran->err);
  const std::size_t lead = said.find(kLead);
  const std::string_view cause = lead == std::string_view::npos ? said : said.substr(lead + kLead.size());
  return web::refuse(web::Status::conflict,
                     advice::sentence(cause.empty() ? "it gave no answer" : std::string(cause)));
}

web::LogPart CommonSource::log(const overview::JobView& job, web::Stream stream,
                               std::optional<std::uint64_t> offset) {
  web::LogPart part{.missing = why_no_log(job.job)};
  if (!part.missing.empty()) return part;
  const JobFiles files = jobenv::batch_files(job.job, job.line.user);
  part.path = stream == web::Stream::error ? files.error : files.output;
  part.has_error_file = files.error != files.output;
  if (const auto read = read_part(part, job.job, offset); !read)
    part.missing = advice::sentence("its log cannot be read: " + read.error().message);
  return part;
}

web::Outcome<web::Response> CommonSource::metrics() {
  auto text = metrics::prometheus_text(engine_);
  if (!text) return tl::make_unexpected(unavailable(text.error()));
  return web::response_of(std::move(*text), metrics::kContentType);
}

}  // namespace allot::cli::dashboard
