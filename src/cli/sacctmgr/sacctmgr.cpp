// sacctmgr: lists and changes accounts, their members and QOS.
#include <fmt/core.h>

#include "base/text/strings.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/sacctmgr/change/carry_out.h"
#include "cli/sacctmgr/command_line.h"
#include "cli/sacctmgr/input.h"
#include "cli/sacctmgr/show/show.h"
#include "cli/scontrol/words.h"

namespace allot::cli {
namespace sacctmgr {
namespace {

Result<int> run(Arguments words, const Session& session, const CommandLine& line) {
  const std::string& command = words.front();
  if (abbreviates(command, "version", 4)) return print_slurm_version();
  if (abbreviates(command, "help", 2)) {
    print(help_text(line));
    return 0;
  }
  if (abbreviates(command, "show", 3) || abbreviates(command, "list", 3)) {
    const auto question = parse_question(words.subspan(1), session.with_associations);
    ALLOT_TRY(question);
    ALLOT_TRY(show(*question, session.style));
    return 0;
  }
  if (const auto verb = look_up(command, kVerbs)) {
    if (session.read_only) return fail("Can't run this command in readonly mode.");
    const auto statement = parse_statement(*verb, words.subspan(1));
    ALLOT_TRY(statement);
    return carry_out(*statement, session.immediate);
  }
  const auto* absent = find_entry(command, kAbsent);
  if (absent == nullptr) return fail("invalid keyword: " + printable(command));
  return fail(error_line(fmt::format("'{}' is not supported; {}", absent->name, absent->meaning)));
}

int status_of(const Result<int>& result) {
  if (result) return *result;
  print_bare_error(result.error().message);
  return 1;
}

// It goes on after a command that failed, and then ends with the status 1.
int run_input(const Session& session, const CommandLine& line) {
  int status = 0;
  for (;;) {
    if (input_is_terminal()) print("sacctmgr: ");
    const auto text = read_line();
    if (!text) return status;
    if (text->size() > kLongestLineBytes) {
      return report(Error{fmt::format("a line of the input is over {} bytes", kLongestLineBytes)});
    }
    const std::vector<std::string> words = scontrol::split_command(*text);
    if (words.empty() || words.front().starts_with('#')) continue;
    if (abbreviates(words.front(), "quit", 1) || abbreviates(words.front(), "exit", 2)) return status;
    status = std::max(status, status_of(run(words, session, line)));
  }
}

}  // namespace
}  // namespace sacctmgr

int sacctmgr_main(int argc, char** argv) {
  using namespace sacctmgr;
  Session session;
  const CommandLine line = command_line(session);
  auto words = parse_command_line(line, argc, argv);
  if (!words) return words.error().status;
  for (std::string& word : *words)
    word = std::string(trim(word));  // a script with CRLF leaves a CR on the last
  return words->empty() ? run_input(session, line) : status_of(run(*words, session, line));
}

}  // namespace allot::cli
