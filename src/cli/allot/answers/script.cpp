#include "cli/allot/answers/script.h"

#include "base/text/strings.h"
#include "cli/sbatch/submission.h"
#include "model/limits.h"

namespace allot::cli::answers {
namespace {

Result<void, submit::Mistake> read_into(ReadScript& read, submit::Options& options,
                                        const std::vector<submit::Word>& words, advice::Engine engine) {
  const auto outside = sbatch::outside_options(words);
  ALLOT_TRY(outside);
  if (outside->command.empty() && !outside->batch.wrap)
    return submit::mistake({"name a script, as in `allot check job.sh`"});
  auto script = sbatch::script_for(*outside, words);
  ALLOT_TRY(script);
  read.path = script->path;
  read.payload.script = script->text;
  ALLOT_TRY(sbatch::read_all_options(options, *outside, words, *script));
  if (script->was_mended)
    options.warnings.push_back(
        {"it has Windows line ends or a byte-order mark, which allot mends and Slurm refuses; run dos2unix "
         "on it",
         1});
  if (engine == advice::Engine::slurm) options.clusters.clear();  // those are for Slurm to know
  auto call = sbatch::make_call(options, std::move(script->text));
  ALLOT_TRY(call);
  read.request = std::move(call->request);
  read.payload = std::move(call->payload);
  return {};
}

}  // namespace

void keep_what_holds_on_slurm(std::vector<Remark>& warnings) {
  std::erase_if(warnings,
                [](const Remark& each) { return each.text.find("no effect") != std::string::npos; });
}

ReadScript read_script(std::span<const std::string> words, advice::Engine engine) {
  std::vector<submit::Word> typed;
  for (const std::string& word : words) typed.push_back({word});
  ReadScript read;
  submit::Options options;
  if (const auto whole = read_into(read, options, typed, engine); !whole) read.mistake = whole.error().lines;
  read.warnings = std::move(options.warnings);
  if (engine == advice::Engine::slurm) keep_what_holds_on_slurm(read.warnings);
  read.request.labels.submit_line =
      ("sbatch " + join({words.begin(), words.end()}, " ")).substr(0, limits::kCommandLineBytes);
  return read;
}

}  // namespace allot::cli::answers
