#include "cli/sbatch/script.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "base/os/fd.h"
#include "base/text/strings.h"
#include "cli/submit/request.h"
#include "model/limits.h"

namespace allot::cli::sbatch {
namespace {

using submit::mistake;
using submit::Mistake;

std::string advice_on_first_line(std::string_view text) {
  if (trim(text).starts_with("#!")) return "remove the blank lines or spaces before #!";
  if (text.find("\n#!/") != std::string_view::npos) return "move the #! line to the top";
  return "add that line, or submit a command with --wrap";
}

bool is_readable_file(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && !S_ISDIR(status.st_mode) && ::access(path.c_str(), R_OK) == 0;
}

// Slurm looks for a bare name in the job's working folder and on PATH. The current folder comes before PATH
// here, so that a script named like a program is not mistaken for it.
std::string locate(const submit::Options& options, const std::string& name) {
  if (name.starts_with('/') || name.starts_with('.')) return name;
  if (const auto folder = submit::working_folder(options)) {
    if (std::string path = *folder + '/' + name; is_readable_file(path)) return path;
  }
  const char* folders = std::getenv("PATH");
  if (is_readable_file(name) || folders == nullptr) return name;
  for (const std::string_view folder : split(folders, ':')) {
    if (std::string path = fmt::format("{}/{}", folder, name); is_readable_file(path)) return path;
  }
  return name;
}

tl::unexpected<Mistake> unreadable(std::string_view name, const Error& error) {
  if (error.system_code != EFBIG)
    return mistake({fmt::format("Unable to open file {}", name), error.message});
  return mistake({fmt::format("the script is larger than the limit of {} MiB", limits::kScriptBytes >> 20),
                  "keep data in a file of its own, and read that from the script"});
}

}  // namespace

Result<std::string, Mistake> runnable_text(std::string_view saved) {
  saved = without_bom(saved);
  if (saved.empty()) return mistake({"Batch script is empty!"});
  if (saved.starts_with("\xff\xfe") || saved.starts_with("\xfe\xff")) {
    return mistake({"the script is saved as UTF-16, which no shell reads; save it as UTF-8"});
  }
  if (trim(saved).empty()) return mistake({"Batch script contains only whitespace!"});
  if (!saved.starts_with("#!")) {
    return mistake({"This does not look like a batch script.  The first",
                    "line must start with #! followed by the path to an interpreter.",
                    "For instance: #!/bin/sh", advice_on_first_line(saved)});
  }
  if (saved.find('\0') != std::string_view::npos) {
    return mistake({"The Slurm controller does not allow scripts that", "contain a NULL character '\\0'."});
  }
  return with_unix_line_ends(saved);
}

Result<Script, Mistake> load_script(const submit::Options& options) {
  if (const auto& command = options.batch.wrap) {
    if (!options.command.empty()) {
      return mistake({"Script arguments not permitted with --wrap option",
                      "put the whole command in quotes: --wrap=\"COMMAND ARGUMENT...\""});
    }
    return Script{
        .text = fmt::format("#!/bin/sh\n# This script was created by sbatch --wrap.\n\n{}\n", *command)};
  }
  const bool from_stdin = options.command.empty();
  const std::string path = from_stdin ? "" : locate(options, options.command.front());
  // /dev/stdin cannot be opened where stdin is a socket, or a pipe that another user made.
  const auto saved = from_stdin || path == "/dev/stdin" ? read_all(STDIN_FILENO, limits::kScriptBytes)
                                                        : read_file(path, limits::kScriptBytes);
  if (!saved) return unreadable(from_stdin ? "stdin" : options.command.front(), saved.error());
  auto text = runnable_text(*saved);
  ALLOT_TRY(text);
  const bool was_mended = *text != *saved;
  return Script{path, std::move(*text), was_mended};
}

}  // namespace allot::cli::sbatch
