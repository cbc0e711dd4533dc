#include "pam/gate.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text/strings.h"

namespace allot::pam {
namespace {

using host::Standing;

bool is_unbound(const NodeRules& rules, UserId user) {
  return rules.is_administrator(user) || user < rules.rules.first_user;
}

auto merit(const Candidate& candidate, std::string_view origin) {
  const host::LoginAnswer answer = candidate.answer.value_or(host::LoginAnswer{});
  const bool has_origin = std::count(answer.nodes.begin(), answer.nodes.end(), origin) > 0;
  return std::tuple{answer.standing, !candidate.answer, has_origin, answer.start, candidate.key.run};
}

std::string word_fault(const NodeRules& rules, const Candidate& run, std::string_view fault) {
  return fmt::format(
      "Your job {0} on {1} cannot take this login: {2}.\n"
      "  Another way in:  srun --jobid={0} --overlap -N1 -n1 -w {1} --pty bash\n"
      "If this lasts, tell {3}.",
      number(run.key.run.job), rules.node.name, printable(fault),
      rules.support.empty() ? "an administrator" : printable(rules.support));
}

}  // namespace

const Block* block_on(const NodeRules& rules, UserId user) {
  if (is_unbound(rules, user)) return nullptr;
  for (const Block& block : rules.guard.blocks) {
    if (block.user == user) return &block;
  }
  return nullptr;
}

bool needs_job(const NodeRules& rules, const Person& person) {
  const std::optional<SshRule>& rule = rules.rules.ssh;
  return rule && !is_unbound(rules, person.id) &&
         std::count(rule->exempt_users.begin(), rule->exempt_users.end(), person.name) == 0 &&
         std::none_of(rule->exempt_groups.begin(), rule->exempt_groups.end(), person.is_in);
}

const Candidate* best_of(const std::vector<Candidate>& candidates, std::string_view origin) {
  const auto best = std::max_element(candidates.begin(), candidates.end(), [&](const auto& a, const auto& b) {
    return merit(a, origin) < merit(b, origin);
  });
  return best == candidates.end() ? nullptr : &*best;
}

std::string word_refusal(const NodeRules& rules, const Candidate* best) {
  const std::string& node = rules.node.name;
  if (best != nullptr) {
    if (!best->answer) return word_fault(rules, *best, "its supervisor does not answer");
    const auto job = number(best->key.run.job);
    switch (best->answer->standing) {
      case Standing::running: return word_fault(rules, *best, best->answer->failure);
      case Standing::starting:
        return fmt::format("Your job {} is still being set up on {}. Try again in a moment.", job, node);
      case Standing::suspended:
        return fmt::format("Your job {} on {} is suspended. You can log in when it runs again.", job, node);
      case Standing::ending: break;
    }
  }
  const std::string cause = best == nullptr
                                ? "You have no job on " + node
                                : fmt::format("Your job {} on {} is ending", number(best->key.run.job), node);
  return fmt::format(
      "{}, and a compute node lets you in only while one of yours runs there.\n"
      "  To see where your jobs run:  squeue --me\n"
      "  To get a shell in a new job: srun --pty bash    (add -w {} for this node)",
      cause, node);
}

}  // namespace allot::pam
