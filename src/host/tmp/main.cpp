// allot-tmp: does for agents and supervisors what may take long, or hang, on the file system behind jobs'
// private /tmp. A failure is one line of output. host/tmp/folders.h has the layout.
//
//   allot-tmp check SHELF          readies this host, and tries all that a job will need
//   allot-tmp remove FOLDER        one run's
//   allot-tmp tidy SHELF SPOOL     removes the strays
//   allot-tmp retire SHELF SPOOL   the same, and then the shelf if no job is using it
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "host/tmp/folders.h"
#include "host/tmp/mounts.h"

namespace allot::host {
namespace {

Result<> check(const std::string& shelf) {
  const auto folder = make_shelf(shelf);
  ALLOT_TRY(folder);
  if (::mkdirat(folder->get(), "trial", 0700) != 0 && errno != EEXIST)
    return fail_errno("cannot make a folder in " + shelf);
  ::unlinkat(folder->get(), "trial", AT_REMOVEDIR);
  ALLOT_TRY(PrivateMounts::make({.tmp_folder = shelf}));
  return share_host_mounts();
}

Result<> run(const std::vector<std::string>& words) {
  if (words.size() == 2 && words[0] == "check") return check(words[1]);
  if (words.size() == 2 && words[0] == "remove") return remove_tmp_folder(words[1]);
  if (words.size() != 3 || (words[0] != "tidy" && words[0] != "retire"))
    return fail("allot-tmp: only allot's daemon starts this program");
  ALLOT_TRY(remove_strays(words[1], Spool::at(words[2])));
  if (words[0] == "retire") ::rmdir(words[1].c_str());
  return {};
}

}  // namespace
}  // namespace allot::host

int main(int count, char** arguments) {
  const auto done = allot::host::run({arguments + 1, arguments + count});
  if (!done) std::fprintf(stderr, "%s\n", done.error().message.c_str());
  return done ? 0 : 1;
}
