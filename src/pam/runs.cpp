#include "pam/runs.h"

#include <list>

#include "host/io/channel.h"
#include "wire/unix_socket.h"

namespace allot::pam {
namespace {

constexpr Seconds kAnswerPatience{5};

}  // namespace

Result<std::vector<Candidate>> runs_of(const host::Spool& spool, UserId user) {
  auto keys = spool.runs();
  ALLOT_TRY(keys);
  std::vector<Candidate> runs;
  for (host::RunKey& key : *keys) {
    const auto journal = spool.folder(key).records();
    const host::Launched* launched = journal ? host::unfinished_launch(*journal) : nullptr;
    if (launched != nullptr && launched->owner == user) runs.push_back({std::move(key)});
  }
  return runs;
}

Fd consult(const host::Spool& spool, std::vector<Candidate>& runs, host::LoginRequest::Kind kind) {
  for (Candidate& run : runs) run.answer.reset();
  auto loop = host::EventLoop::make();
  if (!loop) return {};
  Fd mounts;
  std::list<std::optional<host::Channel>> channels;
  std::size_t awaited = 0;
  for (Candidate& run : runs) {
    auto socket = wire::connect_unix(spool.folder(run.key).login_socket());
    if (!socket) continue;
    std::optional<host::Channel>* channel = &channels.emplace_back();
    const auto hear = [&, channel, answer = &run.answer] {
      *answer = (*channel)->receive<host::LoginAnswer>();
      if (!*answer && !(*channel)->closed()) return;
      mounts = (*channel)->take_passed();
      --awaited;
      channel->reset();
    };
    channel->emplace(*loop, std::move(*socket), hear, host::Intake{.descriptors = true});
    (*channel)->send(host::LoginRequest{kind});
    ++awaited;
  }
  bool is_late = false;
  host::Timer timer{*loop};
  timer.set(kAnswerPatience, [&] { is_late = true; });
  while (awaited > 0 && !is_late) loop->turn();
  return mounts;
}

}  // namespace allot::pam
