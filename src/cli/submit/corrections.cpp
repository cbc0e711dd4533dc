#include "cli/submit/corrections.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text/strings.h"
#include "cli/submit/table/table.h"

namespace allot::cli::submit {
namespace {

struct Replacement {
  std::string_view wrong;
  std::string_view right;
};

// Names that Slurm once had, or that other batch systems have.
constexpr auto kOtherNames = std::to_array<Replacement>({
    {"workdir", "chdir"},       {"work-dir", "chdir"},
    {"cwd", "chdir"},           {"share", "oversubscribe"},
    {"memory", "mem"},          {"memory-per-cpu", "mem-per-cpu"},
    {"mem-per-node", "mem"},    {"walltime", "time"},
    {"timelimit", "time"},      {"time-limit", "time"},
    {"name", "job-name"},       {"queue", "partition"},
    {"project", "account"},     {"stdout", "output"},
    {"stderr", "error"},        {"nnodes", "nodes"},
    {"node", "nodes"},          {"ntask", "ntasks"},
    {"cpus", "cpus-per-task"},  {"cpu", "cpus-per-task"},
    {"ncpus", "cpus-per-task"}, {"gpu", "gpus"},
    {"ngpus", "gpus"},          {"email", "mail-user"},
    {"mail", "mail-user"},
});

constexpr std::string_view kEnDash = "\u2013";
constexpr std::string_view kEmDash = "\u2014";
constexpr auto kTypography = std::to_array<Replacement>({
    {kEnDash, "-"},
    {kEmDash, "-"},
    {"\u2010", "-"},
    {"\u2011", "-"},
    {"\u2212", "-"},
    {"\u201c", "\""},
    {"\u201d", "\""},
    {"\u2018", "'"},
    {"\u2019", "'"},
    {"\u00a0", " "},
    {"\u202f", " "},
    {"\u200b", ""},
});

std::string in_ascii(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const auto* found =
        std::ranges::find_if(kTypography, [&](auto each) { return text.starts_with(each.wrong); });
    const bool special = found != kTypography.end();
    plain += special ? found->right : text.substr(0, 1);
    text.remove_prefix(special ? found->wrong.size() : 1);
  }
  return plain;
}

std::string_view without_dashes(std::string_view word) {
  return word.substr(std::min(word.find_first_not_of('-'), word.size()));
}

std::string spell(std::string_view name, std::optional<std::string_view> value) {
  return fmt::format("--{}{}{}", name, value ? "=" : "", value.value_or(""));
}

std::optional<std::string_view> intended_name(Program program, std::string_view typed) {
  std::string name = to_lower(typed);
  std::ranges::replace(name, '_', '-');
  const auto* other = std::ranges::find(kOtherNames, name, &Replacement::wrong);
  if (const OptionSpec* spec = find_option(program, other != kOtherNames.end() ? other->right : name)) {
    return spec->name;
  }
  std::vector<std::string_view> names;
  for (const OptionSpec* spec : options_of(program)) names.push_back(spec->name);
  return closest_word(name, names);
}

Correction of_other_program(Program program, std::string_view name) {
  if (name == "retry-mem") return "write it on a line of the script's own: #ALLOT --retry-mem=SIZE";
  if (find_option(program, name) != nullptr) return std::nullopt;
  const auto owners = {
      std::pair{Program::sbatch, "sbatch"}, {Program::srun, "srun"}, {Program::salloc, "salloc"}};
  for (const auto& [owner, command] : owners) {
    if (find_option(owner, name) != nullptr) return fmt::format("--{} is an option of {}", name, command);
  }
  return std::nullopt;
}

// The option and value that `stray` was cut off from, if `before` looks incomplete.
Correction rejoined(Program program, std::string_view before, std::string_view stray) {
  const OptionSpec* spec = before.starts_with("--") ? find_option(program, before.substr(2)) : nullptr;
  if (spec != nullptr && spec->argument.kind == OptionArgument::Kind::optional) {
    return fmt::format("write {}={}", before, stray);
  }
  const bool after_number = before.find_last_of("0123456789") + 1 == before.size();
  const bool is_unit =
      after_number && stray.size() <= 2 && stray.find_first_not_of("kKmMgGtTbB") == stray.npos;
  if (before.ends_with('=') || before.ends_with(',') || stray.starts_with(',') || is_unit) {
    return fmt::format("remove the space: write {}{}", before, stray);
  }
  return std::nullopt;
}

}  // namespace

Correction correct_typography(std::string_view word) {
  std::string plain = in_ascii(word);
  if (plain == word) return std::nullopt;
  if (plain.starts_with('-')) {
    const std::string_view bare = without_dashes(plain);
    plain = fmt::format("{}{}", bare.size() == 1 || bare.find(' ') == 1 ? "-" : "--", bare);
  }
  return fmt::format("{} has a long dash, a curly quote or a special space; write {}", word, plain);
}

Correction correct_unknown_option(Program program, std::string_view word) {
  if (auto correction = correct_typography(word)) return correction;
  const std::string_view bare = without_dashes(word);
  const std::size_t end = bare.find_first_of("=: ");
  const auto [name, value] = cut(bare, end != bare.npos ? bare[end] : '=');
  if (auto correction = of_other_program(program, name)) return correction;
  const auto intended = intended_name(program, name);
  if (!intended) return std::nullopt;
  const bool is_flag = find_option(program, *intended)->argument.kind == OptionArgument::Kind::none;
  return "write " + spell(*intended, is_flag ? std::nullopt : value);
}

Correction correct_short_option(Program program, std::string_view word) {
  if (word.size() < 3 || word[0] != '-' || word[1] == '-') return std::nullopt;
  if (word[2] == '=')
    return fmt::format("a short option takes no '='; write {} {}", word.substr(0, 2), word.substr(3));
  if (find_option(program, cut(word.substr(1), '=').first) == nullptr) return std::nullopt;
  return fmt::format("{} is read as {} {}; write -{}", word, word.substr(0, 2), word.substr(2), word);
}

Correction correct_stray_word(Program program, std::span<const Word> words, std::size_t at) {
  const std::string& stray = words[at].text;
  if (auto correction = correct_typography(stray)) return correction;
  if (find_option(program, cut(stray, '=').first) != nullptr && stray.find('=') != stray.npos) {
    return "write --" + stray;
  }
  if (stray == "-" && at + 1 < words.size()) return "remove the space: write -" + words[at + 1].text;
  if (at > 0 && words[at - 1].text == "--" && words[at].line != 0)
    return "remove the space: write --" + stray;
  if (at == 0 || words[at - 1].line != words[at].line) return std::nullopt;
  const std::string& before = words[at - 1].text;
  if (before == "=" && at >= 2)
    return fmt::format("remove the spaces: write {}={}", words[at - 2].text, stray);
  if (auto correction = correct_short_option(program, before)) return correction;
  if (auto correction = rejoined(program, before, stray)) return correction;
  if (words[at].line == 0) return std::nullopt;
  return "put quotes around a value that has spaces, and # before a comment";
}

Correction correct_unexpanded(std::string_view value) {
  if (!value.starts_with('~') && value.find('$') == value.npos) return std::nullopt;
  const bool of_the_job = value.find("SLURM_") != value.npos;
  return fmt::format("no shell reads directives, so {} is not expanded; {}", value,
                     of_the_job ? "file names take %j, %A, %a and %x" : "give it on the command line");
}

}  // namespace allot::cli::submit
