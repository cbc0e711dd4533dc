// allot-login: decides on one login for pam_allot.so, from the agent's spool and without the agent.
// pam/packets.h says how it is started, and what it answers.
#include <fmt/core.h>
#include <grp.h>
#include <netdb.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <thread>

#include "base/os/group_ids.h"
#include "base/text/strings.h"
#include "host/io/channel.h"
#include "pam/packets.h"
#include "pam/runs.h"

namespace allot::pam {
namespace {

using host::Standing;
using Kind = host::LoginRequest::Kind;

// A job's script may call ssh before the job has reached its other nodes, or passed their prologs.
constexpr Seconds kLaunchPatience{1};
constexpr Seconds kPrologPatience{10};
constexpr Millis kPause{100};

void say(Packet kind, std::string_view text = "", std::span<const int> passed = {}) {
  const std::string packet = static_cast<char>(kind) + std::string{text.substr(0, kMaxPacketBytes - 1)};
  host::send_passing(STDOUT_FILENO, packet, passed, 0);
}

std::optional<Person> look_up(const std::string& name) {
  const passwd* entry = ::getpwnam(name.c_str());
  if (entry == nullptr) return std::nullopt;
  const auto is_in = [name, primary = entry->pw_gid](const std::string& group_name) {
    const std::vector<gid_t> own = group_ids_of(name.c_str(), primary);
    const group* found = ::getgrnam(group_name.c_str());
    return found != nullptr && std::find(own.begin(), own.end(), found->gr_gid) != own.end();
  };
  return Person{UserId{entry->pw_uid}, entry->pw_name, is_in};
}

bool is_running(const Candidate& run) { return run.answer && run.answer->standing == Standing::running; }

// sshd gives a number unless it is told to look names up. A node's name is its host's, up to the first dot.
std::string node_at(const std::string& remote) {
  std::array<char, NI_MAXHOST> name{};
  const addrinfo hints{.ai_flags = AI_NUMERICHOST};
  addrinfo* address = nullptr;
  if (::getaddrinfo(remote.c_str(), nullptr, &hints, &address) != 0)
    return remote.substr(0, remote.find('.'));
  ::getnameinfo(address->ai_addr, address->ai_addrlen, name.data(), name.size(), nullptr, 0, NI_NAMEREQD);
  ::freeaddrinfo(address);
  return std::string{cut(name.data(), '.').first};
}

// `remote` is looked up only if there is a choice, since a name server may be slow.
Result<std::optional<Candidate>> await_best_run(const host::Spool& spool, UserId user,
                                                const std::string& remote) {
  const auto began = host::Clock::now();
  while (true) {
    auto runs = runs_of(spool, user);
    ALLOT_TRY(runs);
    consult(spool, *runs, Kind::ask);
    const Candidate* best =
        best_of(*runs, std::count_if(runs->begin(), runs->end(), is_running) > 1 ? node_at(remote) : "");
    const bool is_starting = best != nullptr && best->answer && best->answer->standing == Standing::starting;
    const bool is_late = host::Clock::now() - began > (is_starting ? kPrologPatience : kLaunchPatience);
    if (best == nullptr && is_late) return std::nullopt;
    if (best != nullptr && (is_late || is_running(*best))) return *best;
    std::this_thread::sleep_for(kPause);
  }
}

void join(const host::Spool& spool, const NodeRules& rules, Candidate chosen) {
  std::vector<Candidate> runs{std::move(chosen)};
  const Fd mounts = consult(spool, runs, Kind::join);
  const Candidate& run = runs.front();
  if (!is_running(run) || !run.answer->failure.empty())
    return say(Packet::refused, word_refusal(rules, &run));
  if (run.answer->has_mounts) say(Packet::mounts, "", std::array{mounts.get()});
  for (const std::string& variable : run.answer->variables) {
    if (variable.size() < kMaxPacketBytes) say(Packet::variable, variable);
  }
  say(Packet::notice,
      fmt::format("This session is part of your job {}: it shares its limits, and ends with it.",
                  number(run.key.run.job)));
  say(Packet::admitted);
}

Result<> ask_for_job(std::string_view stage, const host::Spool& spool, const NodeRules& rules, UserId user,
                     const std::string& remote) {
  const auto best = await_best_run(spool, user, stage == kOpenStage ? remote : "");
  ALLOT_TRY(best);
  if (!*best || !is_running(**best)) {
    say(Packet::refused, word_refusal(rules, *best ? &**best : nullptr));
  } else if (stage == kOpenStage) {
    join(spool, rules, **best);
  } else {
    say(Packet::admitted);
  }
  return {};
}

Result<> decide(std::string_view stage, const host::Spool& spool, const Person& person,
                const std::string& remote) {
  const auto known = spool.rules();
  ALLOT_TRY(known);
  const NodeRules rules = *known ? **known : NodeRules{};
  if (const Block* block = block_on(rules, person.id)) {
    say(Packet::refused, block->notice);
  } else if (needs_job(rules, person)) {
    return ask_for_job(stage, spool, rules, person.id, remote);
  } else {
    say(Packet::admitted);
  }
  return {};
}

void serve(std::string_view stage, const host::Spool& spool, const std::string& user,
           const std::string& remote) {
  const auto person = look_up(user);
  if (!person) return say(Packet::refused, "This host does not know the user " + printable(user) + '.');
  if (stage == kCloseStage) {
    if (auto runs = runs_of(spool, person->id)) consult(spool, *runs, Kind::leave);
    return say(Packet::admitted);
  }
  const auto decided = decide(stage, spool, *person, remote);
  if (decided) return;
  if (number(person->id) < kUsualFirstUser) return say(Packet::admitted);
  say(Packet::refused, fmt::format("allot cannot check your login to this host: {}.\nTell an administrator.",
                                   decided.error().message));
}

}  // namespace
}  // namespace allot::pam

int main(int count, char** arguments) {
  if (count != 5) {
    std::fputs("allot-login: only pam_allot.so starts this program\n", stderr);
    return 2;
  }
  allot::pam::serve(arguments[1], allot::host::Spool::at(std::string{arguments[2]} + "/spool"), arguments[3],
                    arguments[4]);
  return 0;
}
