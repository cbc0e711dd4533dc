#include "cli/common/console.h"

#include <unistd.h>

#include <cstdio>
#include <string>

#include "base/version.h"

namespace allot::cli {
namespace {

std::string_view current_name = "allot";

void say(std::string_view kind, std::string_view message) {
  print_bare_error(std::string(current_name).append(": ").append(kind).append(message));
}

}  // namespace

void print_bare_error(std::string_view line) {
  std::fflush(stdout);
  // One write, so that the lines of commands that share a log do not mix.
  const std::string whole = std::string(line) + '\n';
  std::fwrite(whole.data(), 1, whole.size(), stderr);
}

void set_command_name(std::string_view name) { current_name = name; }
std::string_view command_name() { return current_name; }

void print_error(std::string_view message) { say("error: ", message); }
void print_note(std::string_view message) { say("", message); }

void print_warning(std::string_view message) {
  if (::isatty(STDERR_FILENO) != 0) say("warning: ", message);
}

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

int print_slurm_version() {
  print(std::string("slurm ").append(kSlurmVersion) + '\n');
  return 0;
}

}  // namespace allot::cli
