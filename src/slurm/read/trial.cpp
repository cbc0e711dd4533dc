#include "slurm/read/trial.h"

#include <array>

#include "base/text/strings.h"
#include "slurm/read/cells.h"

namespace allot::slurm {
namespace {

constexpr std::string_view kStart = " to start at ";

// "sbatch: Job 8 to start at 1798533134 using 1 processors on nodes n1 in partition main".
Result<Forecast> forecast_in(std::string_view line) {
  const auto after = [&](std::string_view words) {
    const std::size_t at = line.find(words);
    return Cell{"its start",
                at == std::string_view::npos ? "" : cut(line.substr(at + words.size()), ' ').first};
  };
  Values values{"sbatch"};
  Forecast forecast{values.instant(after(kStart)).value_or(Instant{}),
                    std::string(after(" in partition ").text), values.hosts(after(" on nodes ")),
                    values.count(after(" using ")).value_or(0)};
  ALLOT_TRY(values.verdict());
  return forecast;
}

bool is_about_contact(std::string_view line) {
  constexpr std::array kSigns{"Unable to contact",    "timed out",
                              "Zero Bytes",           "Protocol authentication",
                              "configuration source", "Communication connection"};
  return std::ranges::any_of(kSigns,
                             [&](const char* sign) { return line.find(sign) != std::string_view::npos; });
}

}  // namespace

Query trial_query(std::vector<std::string> options) {
  options.insert(options.begin(), {"sbatch", "--test-only", "--wrap=true"});
  return {.words = std::move(options), .may_refuse = true};
}

Query typed_trial_query(std::vector<std::string> words, std::string script) {
  // First, where nothing can make it an option's value or the script's argument.
  words.insert(words.begin(), {"sbatch", "--test-only"});
  return {.words = std::move(words), .input = std::move(script), .may_refuse = true, .as_typed = true};
}

Result<Trial> read_trial(const Result<Output>& output) {
  ALLOT_TRY(output);
  Trial trial;
  for (std::string_view line : split(output->errors, '\n')) {
    if (is_about_contact(line)) return fail("Slurm's sbatch failed: " + printable(line));
    if (!output->refused && line.find(kStart) != std::string_view::npos) {
      auto forecast = forecast_in(line);
      ALLOT_TRY(forecast);
      trial.start = std::move(*forecast);
      continue;
    }
    for (const std::string_view lead : {"sbatch: ", "error: "}) {
      if (line.starts_with(lead)) line.remove_prefix(lead.size());
    }
    trial.said.push_back(printable(line));
  }
  if (!output->refused && !trial.start)
    return unreadable(output->command, "an answer", output->errors + output->text);
  return trial;
}

}  // namespace allot::slurm
