#include "supervisor/helpers/mpi_offer.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/random.h>
#include <sys/socket.h>

#include "base/check.h"

namespace allot::supervisor {
namespace {

struct Listener {
  Fd socket;
  std::uint16_t port = 0;
};

Result<Listener> listen_on_loopback() {
  Fd socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* general = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int on = 1;
  if (!socket || ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
      ::bind(socket.get(), general, size) != 0 || ::listen(socket.get(), SOMAXCONN) != 0 ||
      ::getsockname(socket.get(), general, &size) != 0) {
    return fail_errno("cannot listen on 127.0.0.1 for PMIx, which --mpi=none and --mpi=pmi2 do without");
  }
  return Listener{std::move(socket), ntohs(address.sin_port)};
}

// Nobody can guess its name, and so make it first.
std::string folder_for(const Plan& plan, JobId job) {
  constexpr std::string_view kVariable = "SLURM_PMIX_TMPDIR=";
  std::string parent = "/tmp";
  for (const auto* variables : {&plan.site_variables, &plan.start.context.environment}) {
    for (const std::string& variable : *variables) {
      if (variable.starts_with(kVariable) && variable != kVariable)
        parent = variable.substr(kVariable.size());
    }
  }
  if (!parent.starts_with('/')) parent = plan.start.work_dir + '/' + parent;
  std::uint64_t token = 0;
  ALLOT_CHECK(::getrandom(&token, sizeof token, 0) == sizeof token);
  return fmt::format("{}/allot-pmix.{}.{}.{:016x}", parent, number(job), number(plan.start.step), token);
}

}  // namespace

Result<MpiOffer> offer_mpi(Plan& plan, const host::Assignment& assignment) {
  MpiOffer offer{.folder = folder_for(plan, assignment.launch.job.id)};
  if (plan.start.mpi == MpiSupport::pmi2) return offer;
  auto listener = listen_on_loopback();
  ALLOT_TRY(listener);
  offer.listener = std::move(listener->socket);
  // These are what libpmix would set in a task that it prepared itself. Each client reads the address under
  // the newest name that it knows. The server is started with the same modules: see
  // mpi_server/pmix_setup.cpp.
  std::vector<std::string>& variables = plan.forced_variables;
  for (const char* version : {"2", "21", "3", "4", "41"}) {
    variables.push_back(
        fmt::format("PMIX_SERVER_URI{}=allot-server.0;tcp4://127.0.0.1:{}", version, listener->port));
  }
  variables.insert(variables.end(),
                   {"PMIX_HOSTNAME=" + plan.node, "PMIX_SECURITY_MODE=native", "PMIX_GDS_MODULE=hash",
                    "PMIX_BFROP_BUFFER_TYPE=PMIX_BFROP_BUFFER_NON_DESC"});
  // Nodes that are only claimed share a host name, after which Open MPI names its shared memory.
  if (assignment.os_cpus.empty() && plan.start.tasks.front().rank != 0)
    plan.site_variables.push_back("OMPI_MCA_btl_vader_backing_directory=" + offer.folder);
  return offer;
}

}  // namespace allot::supervisor
