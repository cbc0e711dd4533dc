// allot check.
#include "advice/check.h"

#include <fmt/core.h>
#include <unistd.h>

#include "advice/prose.h"
#include "base/text/strings.h"
#include "cli/allot/answers/commands.h"
#include "cli/allot/answers/json.h"
#include "cli/allot/answers/script.h"
#include "cli/allot/answers/texts.h"
#include "cli/common/console.h"
#include "model/limits.h"

namespace allot::cli {
namespace {

using answers::Checked;
using answers::line_with;

bool can_be_made(std::string folder) {
  while (::access(folder.c_str(), F_OK) != 0) folder.resize(std::max<std::size_t>(1, folder.rfind('/')));
  return ::access((folder + "/.").c_str(), W_OK | X_OK) == 0;
}

void warn_of_missing_interpreter(std::vector<Remark>& warnings, const answers::ReadScript& script) {
  const std::string_view line = cut(script.payload.script, '\n').first;
  const std::string_view rest = trim(line.substr(std::min<std::size_t>(2, line.size())));
  const std::string program{rest.substr(0, rest.find_first_of(" \t"))};
  if (program.starts_with('/') && ::access(program.c_str(), X_OK) == 0) return;
  warnings.push_back({fmt::format("this host has no program {}, and without it the job fails at once; most "
                                  "scripts begin with #!/bin/bash",
                                  program),
                      1});
}

// sbatch is silent on this, since allot makes the folder.
void warn_of_missing_folders(std::vector<Remark>& warnings, const answers::ReadScript& script,
                             advice::Engine engine) {
  const JobFiles& files = script.request.files;
  for (const std::string& file :
       files.error == files.output ? std::vector{files.output} : std::vector{files.output, files.error}) {
    const std::string folder = file.substr(0, file.rfind('/') == std::string::npos ? 0 : file.rfind('/'));
    const std::string path = folder.starts_with('/') ? folder : script.request.work_dir + '/' + folder;
    if (folder.find_first_of("%$~") != std::string::npos || folder.empty() ||
        ::access(path.c_str(), F_OK) == 0)
      continue;
    if (!can_be_made(path)) {
      warnings.push_back({fmt::format("the folder {} does not exist, and you cannot make it here, so the job "
                                      "would fail with no log; choose another",
                                      folder),
                          line_with(script.payload.script, file)});
      continue;
    }
    warnings.push_back(
        {fmt::format("the folder {} does not exist. {} Slurm 23.02 the job fails with no log, and a "
                     "mkdir in the script is too late; run `mkdir -p {}` first",
                     folder, engine == advice::Engine::allot ? "allot makes it, but before" : "Before",
                     shell_word(folder)),
         line_with(script.payload.script, file)});
  }
}

// And on this, since a script may well have options of its own.
void warn_of_late_options(std::vector<Remark>& warnings, const answers::ReadScript& script) {
  const auto& arguments = script.payload.arguments;
  const auto option =
      std::ranges::find_if(arguments, [](const std::string& word) { return word.starts_with('-'); });
  if (option == arguments.end()) return;
  warnings.push_back({*option + " follows the script's name, so the script gets it; if it is meant for "
                                "sbatch, put it before the name"});
}

Checked check(answers::Source& source, const answers::ReadScript& script,
              std::span<const std::string> words) {
  Checked checked{.script = script.path, .warnings = script.warnings};
  if (script.mistake.empty()) {
    warn_of_missing_folders(checked.warnings, script, source.engine());
    warn_of_missing_interpreter(checked.warnings, script);
    warn_of_late_options(checked.warnings, script);
    if (!script.path.empty())
      std::ranges::move(advice::remarks_on_commands(script.payload.script, script.request),
                        std::back_inserter(checked.warnings));
  }
  source.judge(checked, script, words);
  std::ranges::stable_sort(checked.warnings, {}, &Remark::line);
  checked.warnings.erase(std::ranges::unique(checked.warnings).begin(), checked.warnings.end());
  checked.warnings.resize(std::min(checked.warnings.size(), 2 * limits::kRemarks));
  // These quote the script, in which a word may be megabytes long.
  for (Remark& each : checked.warnings) each.text = printable(each.text.substr(0, limits::kNameBytes));
  for (std::string& each : checked.errors) each = printable(each.substr(0, limits::kNameBytes));
  return checked;
}

void write(Page& page, const Checked& checked, std::span<const std::string> words,
           const answers::Provenance& provenance) {
  const std::string name =
      checked.script.empty() ? "The job" : checked.script.substr(checked.script.rfind('/') + 1);
  const std::string warnings =
      checked.warnings.empty() ? "" : ", with " + advice::counted(checked.warnings.size(), "warning");
  if (checked.accepted == false) {
    page.paragraph(name + " would be refused. This is what sbatch would say:", "", Tone::bad);
  } else {
    page.paragraph(
        fmt::format("{} {}{}.", name, checked.accepted ? "would be accepted" : "can be read", warnings), "",
        warnings.empty() ? Tone::good : Tone::doubtful);
  }
  for (const std::string& error : checked.errors) page.paragraph(error, "  ");
  page.gap();
  for (const Remark& warning : checked.warnings)
    page.paragraph(warning.text, warning.line > 0 ? fmt::format("  line {}: ", warning.line) : "  - ");
  page.gap();
  for (const auto* sentences : {&checked.adjustments, &checked.notes}) {
    for (const std::string& each : *sentences) page.paragraph(each);
  }
  const bool is_ready = checked.accepted != false;
  std::string command = is_ready ? "sbatch" : "allot check";
  for (const std::string& word : words) command += ' ' + shell_word(word);
  page.gap();
  page.step(is_ready ? "To submit it" : "Mend that, and then type again", command);
  answers::write_gaps(page, provenance);
}

}  // namespace

Result<int> check_script(std::span<const std::string> words, Style style, bool wants_slurm) {
  if (words.empty()) return fail("name a script, as in `allot check job.sh`");
  const auto source = answers::open_source(wants_slurm);
  const answers::ReadScript script = answers::read_script(words, source->engine());
  if (!script.mistake.empty() && script.mistake.front().starts_with("Unable to open"))
    return fail(printable(script.mistake.back()));
  const Checked checked = check(*source, script, words);
  const answers::Provenance provenance = answers::provenance_of(*source, answers::Topic::check);
  Page page{look_of_stdout()};
  write(page, checked, words, provenance);
  print(style == Style::json ? answers::json_of(checked, provenance) : page.text());
  return checked.accepted == false ? 1 : 0;
}

}  // namespace allot::cli
