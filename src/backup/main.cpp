// allot-backup TASK STATE_DIR FOLDER STYLE STATE_OPTION [FLAG...]: does the work of `allot backup` and `allot
// restore`, which are the interface that users are promised.
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "backup/files.h"
#include "backup/report.h"
#include "base/text/strings.h"
#include "daemon/log.h"

namespace {

using namespace allot;
using namespace allot::backup;

void tell(std::string_view kind, std::string_view message) {
  std::ignore = write_all(STDERR_FILENO, "allot: " + std::string{kind} + ": " + printable(message) + '\n');
}

Result<Path> absolute_folder(const Path& path) {
  std::error_code error;
  Path folder = std::filesystem::absolute(path, error);
  if (!error) folder = std::filesystem::weakly_canonical(folder, error);
  if (error) return fail(path.string() + ": " + error.message());
  return folder.has_filename() ? folder : folder.parent_path();
}

const std::vector<std::string>& warnings_of(const Restored& restored) { return restored.backup.warnings; }
const std::vector<std::string>& warnings_of(const auto& other) { return other.warnings; }

Result<std::string> run(std::span<const std::string_view> words) {
  if (words.size() < 5) return fail("use `allot backup` or `allot restore`");
  const auto folder = absolute_folder(words[2]);
  ALLOT_TRY(folder);
  ALLOT_TRY(require_safe_place(*folder));
  const Setting setting{words[1], *folder, words[3] == "json", std::string{words[4]}};
  const auto in_words = [&](const auto& outcome) {
    for (const std::string& warning : warnings_of(outcome)) tell("warning", warning);
    return report(outcome, setting);
  };
  if (words[0] == "backup") return take(setting.state_dir, *folder).map(in_words);
  if (words[0] == "check") return check(*folder).map(in_words);
  const auto has = [&](std::string_view flag) { return std::ranges::count(words.subspan(5), flag) > 0; };
  return restore(*folder, setting.state_dir, {has("--no-hold"), has("--force")}).map(in_words);
}

}  // namespace

int main(int argc, char** argv) {
  ::umask(077);
  std::signal(SIGXFSZ, SIG_IGN);
  daemon::log_to_stderr();
  const auto done =
      run(std::vector<std::string_view>(argv + 1, argv + argc)).and_then([](const std::string& text) {
        return write_all(STDOUT_FILENO, text);
      });
  if (!done) tell("error", done.error().message);
  return done ? 0 : 1;
}
