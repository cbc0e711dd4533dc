#include "cli/allot/shell.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdlib>

#include "base/text/strings.h"
#include "cli/allot/local/daemon.h"
#include "cli/common/search_path.h"

namespace allot::cli {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool same_file(const std::string& a, const std::string& b) {
  struct stat first{};
  struct stat second{};
  return ::stat(a.c_str(), &first) == 0 && ::stat(b.c_str(), &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

std::string state_option(const std::string& state_dir) {
  return state_dir.empty() ? "" : " --state " + shell_word(state_dir);
}

std::string shell_setup(const wire::Places& places) {
  const std::string bin = bin_folder().value_or("");
  std::string text;
  if (const auto sbatch = first_on_path("sbatch"); !sbatch || !same_file(*sbatch, bin + "/sbatch")) {
    text += sbatch ? fmt::format("\nThe sbatch on your PATH, {}, is not allot's. Put allot's first:\n",
                                 printable(*sbatch))
                   : "\nPut allot's commands on your PATH:\n";
    text += fmt::format("  export PATH={}:\"$PATH\"\n", shell_word(bin));
  }
  const std::string_view chosen = variable(wire::kSocketVariable);
  if (!same_file(chosen.empty() ? wire::own_places().socket : std::string(chosen), places.socket)) {
    text += fmt::format("\nTell the commands where this cluster is:\n  export {}={}\n", wire::kSocketVariable,
                        shell_word(places.socket));
  }
  return text;
}

}  // namespace allot::cli
