// Who may log in to a host, and the words for one who may not. There is no I/O here.
#pragma once

#include <functional>
#include <optional>

#include "host/logins.h"
#include "host/supervision.h"
#include "model/hosts/rules.h"

namespace allot::pam {

struct Person {
  UserId id{};
  std::string name;
  // Asked only if all else has not settled it, since it may wait for a directory service.
  std::function<bool(const std::string& group)> is_in;
};

// Null unless the login guard has blocked them.
[[nodiscard]] const Block* block_on(const NodeRules& rules, UserId user);
[[nodiscard]] bool needs_job(const NodeRules& rules, const Person& person);

// One of the user's runs on this host.
struct Candidate {
  host::RunKey key;
  std::optional<host::LoginAnswer> answer;  // nothing if its supervisor gave none
};

// The one that started last among those that are running, and for choice one that also has the node `origin`,
// since a job's script may be logging in to its other nodes. Failing that, the one that is nearest to letting
// the user in. Null if there are none.
[[nodiscard]] const Candidate* best_of(const std::vector<Candidate>& candidates,
                                       std::string_view origin = "");

// `best` may be null. Requires: it has not taken the session.
[[nodiscard]] std::string word_refusal(const NodeRules& rules, const Candidate* best);

}  // namespace allot::pam
