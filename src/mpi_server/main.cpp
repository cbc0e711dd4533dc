// allot-mpi: the PMI and PMIx server of one step on one node. The supervisor starts it as the job's user,
// with all signals blocked, when a task first calls on either service.
//
//   allot-mpi FOLDER NODE LISTENER [RANK:SOCKET...]   serves; its stream to srun is the standard input
//   allot-mpi FOLDER                                  only removes the folder, after a server was killed
//
// LISTENER, which may be -1, and each SOCKET are the numbers of inherited descriptors.
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "base/text/strings.h"
#include "mpi_server/server.h"

namespace allot::mpi_server {
namespace {

constexpr std::string_view kFolderPrefix = "allot-pmix.";

std::optional<Inheritance> read_arguments(const std::vector<std::string>& words) {
  if (words.empty() || !std::filesystem::path{words[0]}.filename().string().starts_with(kFolderPrefix))
    return std::nullopt;
  if (words.size() == 1) return Inheritance{.folder = words[0]};
  const auto listener = words.size() > 2 ? parse_i64(words[2]) : std::nullopt;
  if (!listener) return std::nullopt;
  Inheritance inheritance{words[1], words[0], STDIN_FILENO, static_cast<int>(*listener)};
  for (std::size_t at = 3; at < words.size(); ++at) {
    const auto [first, second] = cut(words[at], ':');
    const auto rank = parse_u32(first);
    const auto socket = parse_u32(second.value_or(""));
    if (!rank || !socket) return std::nullopt;
    inheritance.pmi_sockets[*rank] = static_cast<int>(*socket);
  }
  return inheritance;
}

// It exits with the server still in place, since the threads of a library that failed to start may use that.
[[noreturn]] void run(const Inheritance& inheritance) {
  auto loop = host::EventLoop::make();
  if (!loop) ::_exit(1);
  Server server{*loop, inheritance};
  if (inheritance.uplink >= 0) server.serve();
  std::error_code ignored;
  std::filesystem::remove_all(inheritance.folder, ignored);
  ::_exit(0);
}

}  // namespace
}  // namespace allot::mpi_server

int main(int count, char** arguments) {
  if (const auto inheritance = allot::mpi_server::read_arguments({arguments + 1, arguments + count}))
    allot::mpi_server::run(*inheritance);
  std::fputs("allot-mpi: only a job's supervisor starts this program\n", stderr);
  return 2;
}
