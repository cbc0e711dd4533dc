#include "warden/network/nftables.h"

#include <linux/netfilter/nfnetlink.h>
#include <linux/netlink.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "base/os/capture.h"
#include "base/text/strings.h"
#include "warden/network/ruleset.h"

namespace allot::warden {
namespace {

constexpr CaptureLimits kLimits{Seconds{10}, 64 << 20};

Result<std::string> run_nft(std::vector<std::string> words, std::string input) {
  for (const char* program : {"/usr/sbin/nft", "/sbin/nft"}) {
    if (::access(program, X_OK) != 0) continue;
    words.insert(words.begin(), program);
    const Invocation invocation{std::move(words), {"LC_ALL=C", "TZ=UTC"}, std::move(input)};
    auto said = std::move(capture({&invocation, 1}, kLimits).front());
    if (!said) return fail("nft: " + said.error().message);
    if (said->status != 0) return fail("nft: " + std::string(cut(trim(said->err), '\n').first));
    return std::move(said->out);
  }
  return fail("there is no /usr/sbin/nft; install nftables");
}

}  // namespace

Result<> run_nft_script(std::string script) {
  ALLOT_TRY(run_nft({"--file", "-"}, std::move(script)));
  return {};
}

Result<std::string> list_own_table() {
  return run_nft({"--stateless", "list", "table", kFamily, kTable}, "");
}

Result<Fd> watch_nftables() {
  Fd socket{::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_NETFILTER)};
  const sockaddr_nl address{.nl_family = AF_NETLINK, .nl_groups = 1U << (NFNLGRP_NFTABLES - 1)};
  if (!socket || ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return fail_errno("cannot watch the firewall");
  return socket;
}

// ENOBUFS says that some news was lost, and is reported once.
void drop_news(const Fd& watch) {
  char first = 0;
  while (::recv(watch.get(), &first, 1, 0) >= 0 || errno == ENOBUFS) {
  }
}

}  // namespace allot::warden
