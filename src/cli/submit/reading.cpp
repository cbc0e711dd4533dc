#include "cli/submit/reading.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>

#include "base/text/strings.h"
#include "cli/common/console.h"
#include "cli/submit/table/table.h"

namespace allot::cli::submit {
namespace {

// A mistake quotes what the user typed, which may be a whole file.
std::string for_display(std::string_view line) {
  constexpr std::size_t kMostBytes = 600;
  return printable(line.substr(0, kMostBytes)) + (line.size() > kMostBytes ? "..." : "");
}

void print_given(const Options& options) {
  std::map<std::string_view, std::string_view> latest;
  for (const Given& each : options.given) latest[each.name] = each.value;
  constexpr std::string_view kRule = "-------------------- --------------------";
  print_note("defined options");
  print_note(kRule);
  for (const auto& [name, value] : latest) {
    const std::string shown = name == "verbose" ? std::to_string(options.verbosity) : for_display(value);
    print_note(fmt::format("{:20}: {}", name, shown.empty() ? "set" : shown));
  }
  print_note(kRule);
  print_note("end of defined options");
}

}  // namespace

Result<Options, Exit> read_options(Program program, int argc, char** argv) {
  const auto stop = [](int status) { return tl::make_unexpected(Exit{status}); };
  Options options{.program = program};
  const auto from_variables = apply_environment(options);
  const auto from_words = apply_words(options, words_of(argc, argv), Origin::command_line);
  if (answer_question(options)) return stop(0);
  if (!from_words) return stop(report(from_words.error()));
  if (!from_variables) return stop(report(from_variables.error()));
  if (const auto settled = settle(options); !settled) return stop(report(settled.error()));
  options.job.labels.submit_line = join({argv, argv + argc}, " ");
  print_remarks(options);
  return options;
}

int error_status() {
  constexpr std::uint32_t kHighest = 255;
  const char* text = std::getenv("SLURM_EXIT_ERROR");
  const std::uint32_t chosen = parse_u32(text != nullptr ? text : "").value_or(0);
  return chosen > 0 && chosen <= kHighest ? static_cast<int>(chosen) : 1;
}

int report(const Mistake& mistake) {
  for (const std::string& line : mistake.lines) {
    if (&line != &mistake.lines.front() || mistake.form == Mistake::Form::error) {
      print_error(for_display(line));
    } else if (mistake.form == Mistake::Form::fatal) {
      print_note("fatal: " + for_display(line));
    } else {
      print_note(for_display(line));
      std::fputs(fmt::format("Try \"{} --help\" for more information\n", command_name()).c_str(), stderr);
    }
  }
  return mistake.status == 1 ? error_status() : mistake.status;
}

bool answer_question(const Options& options) {
  switch (options.action) {
    case Options::Action::run: return false;
    case Options::Action::help: print(help_text(describe(options.program))); break;
    case Options::Action::usage: print(usage_text(describe(options.program))); break;
    case Options::Action::version: print_slurm_version(); break;
  }
  return true;
}

void print_remarks(Options& options) {
  if (options.verbosity > 0) print_given(options);
  std::set<std::string> said;
  for (const Remark& warning : std::exchange(options.warnings, {})) {
    const auto [text, is_new] = said.insert(warning.located());
    if (is_new && !options.quiet) print_warning(for_display(*text));
  }
}

}  // namespace allot::cli::submit
