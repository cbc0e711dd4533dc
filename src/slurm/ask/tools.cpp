#include "slurm/ask/tools.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <random>

#include "base/os/capture.h"
#include "base/text/strings.h"
#include "slurm/ask/cache.h"

namespace allot::slurm {
namespace {

constexpr Seconds kUsualPatience{30};
constexpr const char* kPatienceVariable = "ALLOT_SLURM_TIMEOUT";
constexpr std::size_t kMostBytes = std::size_t{1} << 30;
constexpr std::size_t kErrorBytesShown = 400;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Seconds patience() {
  const std::uint32_t given = parse_u32(variable(kPatienceVariable)).value_or(0);
  return given > 0 ? Seconds{std::min<std::uint32_t>(given, 86'400)} : kUsualPatience;
}

// Each of that name on PATH, but for links to allot's own program.
std::vector<std::string> programs_named(const std::string& name) {
  const std::string path = variable("PATH");
  std::vector<std::string> found;
  for (const std::string_view folder : split(path, ':')) {
    const std::string program = fmt::format("{}/{}", folder, name);
    std::error_code absent;
    const auto real = std::filesystem::canonical(program, absent);
    if (folder.starts_with('/') && std::filesystem::is_regular_file(real, absent) &&
        real.filename() != "allot-slurm" && real.filename() != "allot-sbatch" &&
        ::access(program.c_str(), X_OK) == 0)
      found.push_back(program);
  }
  return found;
}

std::vector<std::string> environment_for(const Query& query) {
  constexpr std::array kSettings{"SQUEUE_",
                                 "SINFO_",
                                 "SACCT_",
                                 "SPRIO_",
                                 "SSHARE_",
                                 "SCONTROL_",
                                 "SCANCEL_",
                                 "LC_ALL=",
                                 "SLURM_BITSTR_LEN=",
                                 "SLURM_TIME_FORMAT=",
                                 "SLURM_JSON=",
                                 "SLURM_YAML="};
  std::vector<std::string> variables = own_environment();
  std::erase_if(variables, [&](const std::string& each) {
    return (each.starts_with("SBATCH_") && !query.as_typed) ||
           std::ranges::any_of(kSettings, [&](const char* prefix) { return each.starts_with(prefix); });
  });
  variables.insert(variables.end(), {"LC_ALL=C", "SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0",
                                     std::string(kWantsRealSlurm) + "=1"});
  // Else the C library looks at /etc/localtime again for each time that is printed. A --begin needs the zone.
  if (!query.as_typed && std::getenv("TZ") == nullptr) variables.emplace_back("TZ=UTC0");
  return variables;
}

// Only letters follow the first byte, since squeue would read a digit as a width.
std::string fresh_mark() {
  std::random_device source;
  std::string mark = "\x1f";
  while (mark.size() < kMark.size()) mark += static_cast<char>('a' + (source() % 26));
  return mark;
}

std::string with_mark(std::string word, const std::string& mark) {
  for (std::size_t at = word.find(kMark); at != std::string::npos; at = word.find(kMark, at))
    word.replace(at, kMark.size(), mark);
  return word;
}

// One query on its way through the programs that may answer it.
struct Attempt {
  const Query* query = nullptr;
  std::vector<std::string> programs;  // yet to be tried
  std::string key;
  std::optional<Result<Output>> result;
};

std::string cache_key(const Query& query, const std::vector<std::string>& programs) {
  return join({join(programs, ":"), variable("SLURM_CONF"), variable("SLURM_CONF_SERVER"),
               variable("SLURM_CLUSTERS"), join(query.words, "\n")},
              "\n");
}

Error failure_of(const std::string& command, const Error& cause) {
  if (cause.system_code != ETIMEDOUT)
    return {fmt::format("Slurm's {} failed: {}", command, cause.message), cause.system_code};
  return {fmt::format("Slurm's {} did not answer within {} s; try again later, or set {} to more seconds",
                      command, patience().count(), kPatienceVariable),
          ETIMEDOUT};
}

Result<Output> output_of(const Query& query, Result<Captured> ran, const std::string& mark, Instant taken) {
  const std::string& command = query.words.front();
  if (!ran) return tl::make_unexpected(failure_of(command, ran.error()));
  if (ran->status == 0 || query.may_refuse)
    return Output{command, std::move(ran->out), std::move(ran->err), ran->status != 0, mark, taken};
  // Some complain on stdout, and each gives its verdict last.
  const auto lines = split(trim(ran->err).empty() ? ran->out : ran->err, '\n');
  const std::string said = lines.empty() ? fmt::format("it exited with status {}", ran->status)
                                         : printable(trim(lines.back()).substr(0, kErrorBytesShown));
  return tl::make_unexpected(failure_of(command, {said}));
}

void try_next_programs(std::span<Attempt*> attempts, Freshness freshness) {
  const std::string mark = fresh_mark();
  std::vector<Invocation> invocations;
  for (Attempt* attempt : attempts) {
    Invocation& invocation = invocations.emplace_back(
        Invocation{attempt->query->words, environment_for(*attempt->query), attempt->query->input});
    for (std::string& word : invocation.words) word = with_mark(std::move(word), mark);
    invocation.words.front() = attempt->programs.front();
    attempt->programs.erase(attempt->programs.begin());
  }
  const Instant taken = wall_clock();
  auto ran = capture(invocations, {patience(), kMostBytes});
  for (std::size_t at = 0; at < attempts.size(); ++at) {
    if (ran[at] && ran[at]->status == kNotRealSlurmStatus) continue;
    Attempt& attempt = *attempts[at];
    const auto& result = attempt.result.emplace(output_of(*attempt.query, std::move(ran[at]), mark, taken));
    if (result && !result->refused && freshness != Freshness::live) keep(attempt.key, *result);
  }
}

Attempt begin(const Query& query, Freshness freshness) {
  Attempt attempt{&query, programs_named(query.words.front())};
  attempt.key = cache_key(query, attempt.programs);
  if (auto kept = freshness == Freshness::recent ? recall(attempt.key) : std::nullopt) {
    kept->command = query.words.front();
    attempt.result = std::move(*kept);
  }
  return attempt;
}

}  // namespace

bool is_installed() { return !programs_named("squeue").empty(); }

std::vector<Result<Output>> ask(std::span<const Query> queries, Freshness freshness) {
  std::vector<Attempt> attempts;
  for (const Query& query : queries) attempts.push_back(begin(query, freshness));
  while (true) {
    std::vector<Attempt*> open;
    for (Attempt& attempt : attempts) {
      if (!attempt.result && !attempt.programs.empty()) open.push_back(&attempt);
    }
    if (open.empty()) break;
    try_next_programs(open, freshness);
  }
  std::vector<Result<Output>> results;
  results.reserve(attempts.size());
  for (Attempt& attempt : attempts) {
    const Error absent{
        fmt::format("Slurm's own {} is not on PATH; some sites have it under `module load slurm`",
                    attempt.query->words.front()),
        ENOENT};
    results.push_back(attempt.result ? std::move(*attempt.result) : tl::make_unexpected(absent));
  }
  return results;
}

Result<Output> ask(const Query& query, Freshness freshness) {
  return std::move(ask(std::span{&query, 1}, freshness).front());
}

}  // namespace allot::slurm
