// sbcast: copies a file to each node of a job.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "base/os/starting.h"
#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/common/filters.h"
#include "cli/common/options.h"
#include "cli/common/process.h"
#include "cli/manual/catalogue.h"
#include "cli/sbcast/transfer.h"

namespace allot::cli {
namespace sbcast {
namespace {

constexpr Seconds kUsualPatience{60};
constexpr std::uint32_t kMaxPatienceSeconds = 86400;
// Slurm's, when it cannot find the job or read the file.
constexpr int kCannotBegin = 255;

struct Settings {
  std::string source;
  std::string destination;
  std::string job;
  Seconds patience = kUsualPatience;
  bool force = false;
  bool preserve = false;
  bool verbose = false;
};

OptionAction stores_patience(Seconds& target) {
  return [&target](std::string_view value) -> Result<> {
    const auto seconds = parse_u32(value);
    if (!seconds) return fail(fmt::format("--timeout takes a number of seconds, not '{}'", printable(value)));
    target = *seconds == 0 ? kUsualPatience : Seconds{std::min(*seconds, kMaxPatienceSeconds)};
    return {};
  };
}

Result<> refuse_libraries(std::string_view value) {
  if (equals_ignoring_case(value, "no") || equals_ignoring_case(value, "n")) return {};
  return not_supported("--send-libs", "send each library with an sbcast of its own")(value);
}

CommandLine command_line(Settings& to) {
  return {.synopsis = "[OPTIONS] SOURCE DEST",
          .summary = "Copies a file to each node of a job, with its permissions.",
          .options = {
              {'f', "force", flag(), "replace DEST if it exists", sets(to.force), "SBCAST_FORCE"},
              {'j', "jobid", takes("JOB[.STEP]", Offer::jobs), "the job, or only one step's nodes",
               stores(to.job), "SLURM_JOB_ID"},
              {'p', "preserve", flag(), "keep the file's times", sets(to.preserve), "SBCAST_PRESERVE"},
              {'t', "timeout", takes("SECONDS"), "give up on a node that stalls for this long; 60 by default",
               stores_patience(to.patience), "SBCAST_TIMEOUT"},
              {'v', "verbose", flag(), "say what is sent where", sets(to.verbose)},
              {'C', "compress", may_take("LIBRARY"), "", has_no_effect("--compress"), "SBCAST_COMPRESS"},
              {'F', "fanout", takes("NUMBER"), "", has_no_effect("--fanout"), "SBCAST_FANOUT"},
              {'s', "size", takes("SIZE"), "", has_no_effect("--size"), "SBCAST_SIZE"},
              {0, "exclude", takes("PATHS"), "", has_no_effect("--exclude"), "SBCAST_EXCLUDE"},
              {0, "send-libs", may_take("yes|no"), "", refuse_libraries, "SBCAST_SEND_LIBS"},
          }};
}

Result<Settings, Exit> read_settings(int argc, char** argv) {
  Settings to;
  const auto operands = parse_command_line(command_line(to), argc, argv);
  ALLOT_TRY(operands);
  if (operands->size() != 2) {
    print_bare_error(fmt::format("Need two file names, have {} names", operands->size()));
    print_bare_error("Try \"sbcast --help\" for more information");
    return tl::make_unexpected(Exit{1});
  }
  to.source = (*operands)[0];
  to.destination = (*operands)[1];
  return to;
}

Result<std::string> absolute_destination(const std::string& path) {
  if (path.empty() || path.ends_with('/')) return fail("Target filename cannot be a directory.");
  if (path.starts_with('/')) return path;
  std::array<char, PATH_MAX> folder{};
  if (::getcwd(folder.data(), folder.size()) == nullptr) return fail_errno("cannot find the current folder");
  return fmt::format("{}/{}", folder.data(), path);
}

// Fills in the run and its nodes. The error is the reason alone.
Result<Transfer> find_nodes(std::string_view text) {
  const auto unknown = fail(std::string(slurm_message(Cause::unknown_job)));
  const auto id = parse_job_or_step(text);
  if (!id) return unknown;
  std::vector<wire::QueueRow> rows;
  const auto read =
      read_queue({.filter = {.jobs = {id->job}}, .with_steps = true}, [&](wire::QueueRows& part) {
        // One task of an array has the array's id as its own.
        for (wire::QueueRow& row : part.rows) {
          if (id->job.tasks || row.job.id == id->job.job) rows.push_back(std::move(row));
        }
      });
  if (!read) return fail(slurm_message(read.error()));
  if (rows.size() != 1) return unknown;
  const Job& job = rows.front().job;
  if (job.state == JobState::pending) return fail("Job is pending execution");
  if (is_over(job.state) || !job.run) return fail(std::string(slurm_message(Cause::already_finished)));
  if (!id->step) return Transfer{job.run_id(), node_names(job.run->placement)};
  for (const Step& step : rows.front().steps) {
    if (step.id == *id->step) return Transfer{job.run_id(), node_names(step.placement)};
  }
  return unknown;
}

std::chrono::nanoseconds since_1970(timespec time) {
  return Seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

Result<wire::session::ReceiveFile> describe(const Fd& source, const Settings& settings,
                                            std::string destination) {
  const std::string lead = fmt::format("Can't open `{}`", printable(settings.source));
  struct stat status{};
  if (!source || ::fstat(source.get(), &status) != 0) return fail_errno(lead);
  if (!S_ISREG(status.st_mode)) return fail(lead + ": Not a regular file");
  wire::session::ReceiveFile file{std::move(destination), static_cast<std::uint64_t>(status.st_size),
                                  status.st_mode & 0777, settings.force};
  if (settings.preserve) file.times = {since_1970(status.st_atim), since_1970(status.st_mtim)};
  return file;
}

int broadcast(const Settings& settings) {
  auto destination = absolute_destination(settings.destination);
  if (!destination) return report(destination.error());
  if (settings.job.empty())
    return report(
        {"Need a job id to run this command.  Run from within a Slurm job or use the --jobid option."});
  const Fd source{::open(settings.source.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)};
  auto file = describe(source, settings, std::move(*destination));
  if (!file) {
    print_error(file.error().message);
    return kCannotBegin;
  }
  auto transfer = find_nodes(settings.job);
  if (!transfer) {
    print_error(
        fmt::format("Slurm job {} lookup error: {}", printable(settings.job), transfer.error().message));
    return kCannotBegin;
  }
  transfer->source = source.get();
  transfer->file = std::move(*file);
  transfer->patience = settings.patience;
  if (settings.verbose) {
    print_note(fmt::format("sending {} bytes to {} on {}", transfer->file.size_bytes,
                           printable(transfer->file.path), compress_hostlist(transfer->nodes)));
  }
  allow_many_descriptors();
  const auto sent = send_file(*transfer);
  return sent ? 0 : report(sent.error());
}

}  // namespace
}  // namespace sbcast

int sbcast_main(int argc, char** argv) {
  fill_standard_streams();
  const auto settings = sbcast::read_settings(argc, argv);
  return settings ? sbcast::broadcast(*settings) : settings.error().status;
}

manual::Command describe_sbcast() {
  sbcast::Settings settings;
  return manual::describe(sbcast::command_line(settings), {Offer::files});
}

}  // namespace allot::cli
