#include "cli/submit/table/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/text/strings.h"
#include "cli/submit/table/setters.h"

namespace allot::cli::submit {
namespace {

std::array<std::span<const OptionSpec>, 5> parts() {
  return {size_options(), job_options(), command_options(), idle_options(), missing_options()};
}

bool belongs_to(const OptionSpec& spec, Program program) { return (spec.programs & only(program)) != 0; }

std::string name_list(std::string_view title, std::span<const OptionSpec> specs, Program program) {
  constexpr std::size_t kWidth = 80;
  std::string text(title);
  std::size_t row_width = kWidth;
  for (const OptionSpec& spec : specs) {
    if (!belongs_to(spec, program)) continue;
    const std::string word = fmt::format(" --{}", spec.name);
    if (row_width + word.size() >= kWidth) {
      text += "\n ";
      row_width = 1;
    }
    text += word;
    row_width += word.size();
  }
  return text + '\n';
}

CommandLine heading(Program program) {
  switch (program) {
    case Program::srun:
      return {"[OPTIONS] PROGRAM [ARGUMENT...]", "Runs tasks, as a step of the current job or as a new job."};
    case Program::salloc:
      return {"[OPTIONS] [COMMAND [ARGUMENT...]]", "Holds resources while a command, or a shell, runs here."};
    case Program::sbatch: break;
  }
  return {"[OPTIONS] [SCRIPT [ARGUMENT...]]",
          "Submits a script, read from stdin if none is named. Options may also stand at its top, in\n"
          "#SBATCH lines. SBATCH_* variables override those, and the command line overrides both."};
}

}  // namespace

std::vector<const OptionSpec*> options_of(Program program) {
  std::vector<const OptionSpec*> specs;
  for (const auto part : parts()) {
    for (const OptionSpec& spec : part) {
      if (belongs_to(spec, program)) specs.push_back(&spec);
    }
  }
  std::ranges::sort(specs, {}, &OptionSpec::name);
  return specs;
}

const OptionSpec* find_option(Program program, std::string_view name) {
  for (const auto part : parts()) {
    for (const OptionSpec& spec : part) {
      if (spec.name == name && belongs_to(spec, program)) return &spec;
    }
  }
  return nullptr;
}

Applied apply(const OptionSpec& spec, Options& options, std::string_view value, Origin origin) {
  options.given.push_back({spec.name, std::string(value), origin});
  return spec.apply({options, spec.name, value, origin});
}

CommandLine describe(Program program) {
  static std::string notes;  // CommandLine only points to it
  notes = name_list("Accepted, with no effect:", idle_options(), program) +
          name_list("Not supported:", missing_options(), program);
  CommandLine line = heading(program);
  line.notes = notes;
  line.short_help = 'h';
  for (const auto part : parts()) {
    for (const OptionSpec& spec : part) {
      if (!belongs_to(spec, program)) continue;
      line.options.push_back({spec.short_name, spec.c_name(), spec.argument, spec.help});
    }
  }
  return line;
}

tl::unexpected<Mistake> invalid(const Setting& setting, std::string advice) {
  return mistake({fmt::format("Invalid --{} specification", setting.name), std::move(advice)}, 255);
}

Result<std::uint32_t, Mistake> whole_number(const Setting& setting, std::uint32_t least) {
  constexpr std::uint32_t kMost = std::numeric_limits<std::int32_t>::max();
  const std::string_view text = trim(setting.value);
  const auto value = parse_u32(text.substr(text.starts_with('+') ? 1 : 0));
  if (value && *value >= least && *value <= kMost) return *value;
  return mistake({fmt::format("Invalid numeric value \"{}\" for --{}.", setting.value, setting.name),
                  fmt::format("--{} takes a whole number, at least {}", setting.name, least)});
}

Result<std::size_t, Mistake> one_of(const Setting& setting, std::initializer_list<std::string_view> words) {
  std::vector<std::string> spelled;
  for (const std::string_view& word : words) {
    if (equals_ignoring_case(word, setting.value)) return static_cast<std::size_t>(&word - words.begin());
    spelled.emplace_back(word.empty() ? "no value" : word);
  }
  return invalid(setting, "choose from: " + join(spelled, ", "));
}

Applied no_effect(const Setting& setting) {
  setting.options.warnings.push_back({fmt::format("--{} has no effect", setting.name)});
  return {};
}

}  // namespace allot::cli::submit
