#include "cli/sbatch/submission.h"

#include <algorithm>

#include "base/text/strings.h"
#include "cli/common/client.h"
#include "cli/sbatch/directives.h"
#include "cli/submit/corrections.h"
#include "cli/submit/request.h"
#include "model/limits.h"

namespace allot::cli::sbatch {
namespace {

using submit::Mistake;
using submit::Options;
using submit::Origin;
using submit::Word;

// FNV-1a, since std::hash may change between builds and these are stored.
Fingerprint fingerprint_of(std::string_view script) {
  constexpr std::uint64_t kBasis = 0xcbf29ce484222325;
  constexpr std::uint64_t kPrime = 0x100000001b3;
  Fingerprint print{kBasis, kBasis};
  for (const std::string_view line : split(script, '\n')) {
    if (trim(line).starts_with('#')) continue;
    for (const unsigned char c : trim(line)) {
      print.exact = (print.exact ^ c) * kPrime;
      if (c < '0' || c > '9') print.loose = (print.loose ^ c) * kPrime;
    }
  }
  return print;
}

std::vector<Remark> kept(std::vector<Remark> warnings) {
  warnings.resize(std::min(warnings.size(), limits::kRemarks));
  for (Remark& each : warnings) each.text.resize(std::min(each.text.size(), limits::kNameBytes));
  return warnings;
}

}  // namespace

Result<Options, Mistake> outside_options(std::span<const Word> words) {
  Options options;
  const auto from_variables = submit::apply_environment(options);
  ALLOT_TRY(submit::apply_words(options, words, Origin::command_line));
  if (options.action == Options::Action::run) ALLOT_TRY(from_variables);
  return options;
}

// A word that was taken for the script's name may be the rest of a mistyped option.
Result<Script, Mistake> script_for(const Options& outside, std::span<const Word> words) {
  auto script = load_script(outside);
  if (script || outside.command.empty() || !script.error().lines.front().starts_with("Unable to open"))
    return script;
  const std::size_t at = words.size() - outside.command.size();
  if (auto correction = submit::correct_stray_word(outside.program, words, at)) {
    script.error().lines.back() = std::move(*correction);
  }
  return script;
}

Result<void, Mistake> read_all_options(Options& options, const Options& outside, std::span<const Word> words,
                                       const Script& script) {
  auto directives =
      read_directives(outside.command.empty() ? "script" : outside.command.front(), script.text);
  ALLOT_TRY(directives);
  options.warnings = std::move(directives->warnings);
  ALLOT_TRY(submit::apply_words(options, directives->sbatch, Origin::directive));
  if (!outside.batch.ignore_pbs && !options.batch.ignore_pbs) ALLOT_TRY(apply_foreign(options, *directives));
  ALLOT_TRY(submit::apply_environment(options));
  ALLOT_TRY(submit::apply_words(options, words, Origin::command_line));
  ALLOT_TRY(submit::settle(options));
  ALLOT_TRY(apply_own(options, *directives));
  if (!options.command.empty()) options.command.front() = script.path;
  return {};
}

Result<wire::call::Submit, Mistake> make_call(const Options& options, std::string script) {
  auto request = submit::make_job_request(options);
  ALLOT_TRY(request);
  auto context = submit::make_process_context(options, submit::Enclosing::forget);
  ALLOT_TRY(context);
  ALLOT_TRY(submit::check_cluster(options));
  request->labels.script = fingerprint_of(script);
  Payload payload{
      .script = std::move(script), .context = std::move(*context), .remarks = kept(options.warnings)};
  if (!options.command.empty()) payload.arguments.assign(options.command.begin() + 1, options.command.end());
  return wire::call::Submit{fresh_token(), std::move(*request), std::move(payload)};
}

}  // namespace allot::cli::sbatch
