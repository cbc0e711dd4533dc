// From words to settings, through getopt_long.
#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>

#include "base/text/strings.h"
#include "cli/submit/misreadings.h"
#include "cli/submit/reading.h"
#include "cli/submit/table/table.h"

namespace allot::cli::submit {
namespace {

using Kind = OptionArgument::Kind;

// getopt_long's code for a long option is this plus its place in the table: past every character.
constexpr int kFirstLongCode = 256;

// One option as it was found, or what getopt_long objects to.
struct Found {
  const OptionSpec* spec = nullptr;
  std::string_view value;
  std::string complaint;  // in glibc's words, which are the ones that Slurm's users see
  std::size_t first = 0;  // the word that has the option
  std::size_t last = 0;   // the word that has its value
};

// Only one may be in use at a time, since getopt_long keeps its place in globals.
class Scanner {
 public:
  Scanner(Program program, std::span<const Word> words) : specs_(options_of(program)) {
    for (const OptionSpec* spec : specs_) {
      const Kind kind = spec->argument.kind;
      const int colons =
          kind == Kind::none ? no_argument : (kind == Kind::required ? required_argument : optional_argument);
      longs_.push_back({spec->c_name(), colons, nullptr, kFirstLongCode + static_cast<int>(longs_.size())});
      if (spec->short_name != 0)
        shorts_ += spec->short_name + std::string(static_cast<std::size_t>(colons), ':');
    }
    longs_.push_back({});
    // With "+", getopt_long neither reorders nor changes its arguments.
    argv_.push_back(const_cast<char*>(""));
    for (const Word& word : words) argv_.push_back(const_cast<char*>(word.text.c_str()));
    argv_.push_back(nullptr);
    optind = 0;  // starts afresh
  }

  // Absent at the first word that is no option.
  std::optional<Found> next() {
    Found found{.first = position()};
    const int code = ::getopt_long(static_cast<int>(argv_.size()) - 1, argv_.data(), shorts_.c_str(),
                                   longs_.data(), nullptr);
    if (code == -1) return std::nullopt;
    found.last = std::max(found.first + 1, position()) - 1;
    found.spec = spec_for(code);
    if (optarg != nullptr) found.value = optarg;
    if (found.spec == nullptr) found.complaint = complaint(code == ':', argv_[found.first + 1]);
    return found;
  }

  // The word that is read next.
  [[nodiscard]] static std::size_t position() { return static_cast<std::size_t>(std::max(optind, 1) - 1); }

 private:
  [[nodiscard]] const OptionSpec* spec_for(int code) const {
    if (code >= kFirstLongCode) return specs_[static_cast<std::size_t>(code - kFirstLongCode)];
    const auto found = std::ranges::find(specs_, static_cast<char>(code), &OptionSpec::short_name);
    return found != specs_.end() ? *found : nullptr;
  }

  [[nodiscard]] std::string complaint(bool lacks_value, std::string_view word) const {
    if (optopt >= kFirstLongCode) {
      return fmt::format("option '--{}' {} an argument", spec_for(optopt)->name,
                         lacks_value ? "requires" : "doesn't allow");
    }
    if (optopt != 0) {
      const char letter = optopt > 0 && optopt < 0x80 ? static_cast<char>(optopt) : '?';
      return fmt::format("{} -- '{}'", lacks_value ? "option requires an argument" : "invalid option",
                         letter);
    }
    std::string possible;
    for (const OptionSpec* spec : specs_) {
      if (spec->name.starts_with(cut(word.substr(2), '=').first))
        possible += fmt::format(" '--{}'", spec->name);
    }
    if (possible.empty()) return fmt::format("unrecognized option '{}'", word);
    return fmt::format("option '{}' is ambiguous; possibilities:{}", word, possible);
  }

  std::vector<const OptionSpec*> specs_;
  std::string shorts_ = "+:";
  std::vector<option> longs_;
  std::vector<char*> argv_;
};

std::string on_line(const Word& word, std::string_view text) {
  return word.line == 0 ? std::string(text) : fmt::format("line {}: {}", word.line, text);
}

// The mistake, with the best advice there is and the line that it concerns.
tl::unexpected<Mistake> located(Mistake fault, const Word& word, Correction correction) {
  if (correction) {
    fault.lines.resize(1);
    fault.lines.push_back(std::move(*correction));
  }
  if (word.line != 0 && fault.lines.size() == 1) fault.lines.push_back(word.text);
  fault.lines.back() = on_line(word, fault.lines.back());
  return tl::make_unexpected(std::move(fault));
}

// What suggests that the option was not read as it was meant, whether or not its value is valid.
Correction doubt_about(Program program, std::span<const Word> words, const Found& found) {
  const Word& word = words[found.first];
  if (auto correction = correct_short_option(program, word.text)) return correction;
  if (word.line == 0) return std::nullopt;
  if (words[found.last].line != word.line && found.value.starts_with('-')) {
    return fmt::format("{} has no value, so it takes {} from the next line", word.text, found.value);
  }
  const bool is_prose = found.spec->name == "comment";
  if (auto correction = correct_typography(words[found.last].text); correction && !is_prose)
    return correction;
  return correct_unexpanded(found.value);
}

// For a value that was refused: it may have been cut in two by a space.
Correction rest_of_value(Program program, std::span<const Word> words, const Found& found) {
  const bool incomplete = found.value.empty() || found.value == "=";
  if (!incomplete || found.last + 1 >= words.size()) return correct_typography(words[found.last].text);
  return words[found.last + 1].text.starts_with('-') ? std::nullopt
                                                     : correct_stray_word(program, words, found.last + 1);
}

Applied apply_found(Options& options, std::span<const Word> words, const Found& found, Origin origin) {
  const Word& word = words[found.first];
  if (found.spec == nullptr) {
    const bool is_known = found.complaint.find("requires") != std::string::npos;
    const Correction needs_value = word.text + " needs a value that is not empty; give one, or remove it";
    return located({{found.complaint}, 255, Mistake::Form::getopt}, word,
                   is_known ? (word.line != 0 ? needs_value : std::nullopt)
                            : correct_unknown_option(options.program, word.text));
  }
  const Correction doubt = doubt_about(options.program, words, found);
  const std::size_t earlier_warnings = options.warnings.size();
  if (auto applied = apply(*found.spec, options, found.value, origin); !applied) {
    return located(std::move(applied.error()), word,
                   doubt ? doubt : rest_of_value(options.program, words, found));
  }
  if (auto misreading = doubt ? doubt : correct_misreading(word.text, found.spec->name, found.value))
    options.warnings.push_back({std::move(*misreading)});
  for (Remark& warning : std::span{options.warnings}.subspan(earlier_warnings)) warning.line = word.line;
  options.given.back().line = word.line;
  return {};
}

bool begins_component(const Word& word) {
  return word.line == 0
             ? word.text == ":"
             : equals_ignoring_case(word.text, "hetjob") || equals_ignoring_case(word.text, "packjob");
}

}  // namespace

std::vector<Word> words_of(int argc, char** argv) {
  std::vector<Word> words;
  for (int at = 1; at < argc; ++at) words.push_back({argv[at]});
  return words;
}

Result<void, Mistake> apply_words(Options& options, std::span<const Word> words, Origin origin) {
  if (words.empty()) return {};
  Scanner scanner(options.program, words);
  while (const auto found = scanner.next()) {
    ALLOT_TRY(apply_found(options, words, *found, origin));
    if (options.action != Options::Action::run) return {};
  }
  const std::size_t first_operand = Scanner::position();
  const auto operands = words.subspan(first_operand);
  if (operands.empty()) return {};
  // Only srun looks for another component after a program's arguments.
  if (std::ranges::any_of(options.program == Program::srun ? operands : operands.first(1),
                          begins_component)) {
    return mistake(
        {on_line(operands.front(), "heterogeneous jobs are not supported; make each part a job of its own")});
  }
  if (origin != Origin::command_line) {
    return located({{"Invalid directive found in batch script: " + operands.front().text}}, operands.front(),
                   correct_stray_word(options.program, words, first_operand));
  }
  options.command.clear();
  for (const Word& word : operands) options.command.push_back(word.text);
  return {};
}

}  // namespace allot::cli::submit
