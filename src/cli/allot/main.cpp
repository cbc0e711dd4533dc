// The `allot` program: reads the command line, and runs one of line/subcommands.h.
#include <algorithm>
#include <cstdio>

#include "base/os/exhaustion.h"
#include "base/version.h"
#include "cli/allot/answers/commands.h"
#include "cli/allot/line/parser.h"
#include "cli/allot/line/subcommands.h"
#include "cli/allot/local/report.h"
#include "cli/common/console.h"
#include "cli/common/process.h"
#include "cli/manual/completion/answer.h"

namespace {

using namespace allot;
using namespace allot::cli;

// These take words that are not allot's own options.
std::optional<Result<int>> run_unparsed(std::vector<std::string> words) {
  const Style style = std::erase(words, "--json") > 0 ? Style::json : Style::text;
  if (words.empty() || std::ranges::count(words, "--help") > 0 || words.back() == "-h") return std::nullopt;
  if (words.front() == "check") {
    const bool wants_slurm = std::erase(words, "--slurm") > 0;
    return check_script(std::span{words}.subspan(1), style, wants_slurm);
  }
  if (words.front() == "appraise") return appraise(std::span{words}.subspan(1));
  if (words.front() == "complete") return manual::answer_shell(std::span{words}.subspan(1));
  return std::nullopt;
}

int print_version(Style style) {
  print(style == Style::json ? version_json() : "allot " + std::string(version()) + '\n');
  return 0;
}

int finish(Result<int> status) {
  if (std::fflush(stdout) != 0) status = fail_errno("could not write the output");
  if (!status) print_error(status.error().message);
  return status.value_or(1);
}

}  // namespace

int main(int argc, char** argv) {
  explain_exhaustion("allot");
  fill_standard_streams();
  if (auto status = run_unparsed({argv + 1, argv + argc})) return finish(std::move(*status));
  Common common;
  const Subcommand root = allot_command(common);
  const auto named = parse_subcommand(root, common, argc, argv);
  if (!named) return named.error().status;
  return finish(common.wants_version ? print_version(common.style) : (*named)->run());
}
