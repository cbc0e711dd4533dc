// allot-manual PROSE OUT DATE COMMAND...: for the build, writes those commands' pages and their subcommands'.
#include <fcntl.h>

#include "base/os/fd.h"
#include "cli/common/console.h"
#include "cli/manual/catalogue.h"
#include "cli/manual/page/page.h"

namespace {

using namespace allot;
using namespace allot::cli;
using namespace allot::cli::manual;

struct Edition {
  std::string prose_folder;
  std::string out_folder;
  std::string date;
};

Result<> write_page(const Edition& edition, const std::string& name, const Command& command) {
  const auto prose = read_source(edition.prose_folder, name);
  ALLOT_TRY(prose);
  const auto page = make_page(name, command, *prose, edition.date);
  if (!page) return fail(edition.prose_folder + '/' + name + ".txt: " + page.error().message);
  const std::string path = edition.out_folder + '/' + name + ".1";
  const Fd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
  if (file.get() < 0) return fail_errno(path);
  return write_all(file.get(), *page);
}

Result<> write_pages(const Edition& edition, const std::string& name) {
  const auto command = find_command(name);
  if (!command) return fail(name + " has no page; add it to src/cli/manual/catalogue.cpp");
  if (command->dialect == Command::Dialect::allot) {
    for (const Command& child : command->children)
      ALLOT_TRY(write_page(edition, name + '-' + child.name, child));
  }
  return write_page(edition, name, *command);
}

}  // namespace

int main(int argc, char** argv) {
  set_command_name("allot-manual");
  if (argc < 5) return report({"give PROSE OUT DATE COMMAND..."});
  const Edition edition{argv[1], argv[2], argv[3]};
  for (int at = 4; at < argc; ++at) {
    if (const auto done = write_pages(edition, argv[at]); !done) return report(done.error());
  }
  return 0;
}
