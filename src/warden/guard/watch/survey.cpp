#include "warden/guard/watch/survey.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/text/strings.h"
#include "host/files.h"
#include "warden/guard/notices.h"

namespace allot::warden::guard {
namespace {

constexpr std::uint64_t kKib = 1024;
// Finding out what is shared takes time in proportion to the memory.
constexpr Seconds kSharingLife{60};
constexpr Millis kPatience{50};
constexpr Seconds kCommandPatience{1};
constexpr std::size_t kMostStages = 8;

auto watched_under(const NodeRules& rules) {
  return [&rules](UserId user) { return user >= rules.rules.first_user && !rules.is_administrator(user); };
}

// What cannot be dropped. What a throttle has pushed into swap still counts.
std::uint64_t held_bytes(pid_t pid) {
  const std::string status = host::read_small(proc_path(pid, "status"));
  using host::value_of;
  return (value_of(status, "RssAnon") + value_of(status, "RssShmem") + value_of(status, "VmSwap")) * kKib;
}

// The same, with each page split among those that have it.
std::optional<std::uint64_t> share_bytes(pid_t pid) {
  const std::string rollup = host::read_small(proc_path(pid, "smaps_rollup"));
  if (rollup.find("Pss_Anon") == std::string::npos) return std::nullopt;
  using host::value_of;
  return (value_of(rollup, "Pss_Anon") + value_of(rollup, "Pss_Shmem") + value_of(rollup, "SwapPss")) * kKib;
}

// Of a long line only the start, which is more than can be shown.
std::vector<std::string> arguments_of(pid_t pid) {
  const Fd file{::open(proc_path(pid, "cmdline").c_str(), O_RDONLY | O_CLOEXEC)};
  std::string line(2 * Offence::kCommandBytes, '\0');
  const ssize_t size = file ? ::read(file.get(), line.data(), line.size()) : 0;
  line.resize(size > 0 ? static_cast<std::size_t>(size) : 0);
  std::vector<std::string> words;
  for (std::string_view rest = line; !rest.empty();) {
    const auto [word, after] = cut(rest, '\0');
    words.emplace_back(word);
    rest = after.value_or("");
  }
  // A program that has given itself a title leaves padding.
  while (!words.empty() && words.back().empty()) words.pop_back();
  return words;
}

bool is_interactive_shell(const std::vector<std::string>& words) {
  const auto is_option = [](const std::string& word) { return word.starts_with('-') && word != "-c"; };
  return !words.empty() && words.front().ends_with("sh") &&
         std::all_of(words.begin() + 1, words.end(), is_option);
}

std::vector<std::string> pipeline_of(const std::vector<pid_t>& stages) {
  if (stages.size() == 1) {
    auto words = arguments_of(stages.front());
    if (is_interactive_shell(words)) words.resize(1);
    return words;
  }
  std::vector<std::string> texts;
  texts.reserve(stages.size());
  for (const pid_t stage : stages) texts.push_back(command_text(arguments_of(stage)));
  return {"bash", "-c", join(texts, " | ")};
}

}  // namespace

std::map<UserId, std::vector<Survey::Burden>> Survey::take_sightings(const NodeRules& rules) {
  Sightings now = scan(watched_under(rules));
  const std::vector<Millis> spent = last_time_ ? cpu_spent(last_, now) : std::vector<Millis>(now.size());
  // A node that has been made a login node may still have jobs.
  std::vector<pid_t> of_jobs = jobs_.path.empty() ? std::vector<pid_t>{} : host::Cgroup{jobs_}.processes();
  std::sort(of_jobs.begin(), of_jobs.end());
  activities_.clear();
  std::map<UserId, std::vector<Burden>> burdens;
  for (std::size_t index = 0; index < now.size(); ++index) {
    const Sighting& process = now[index];
    if (std::binary_search(of_jobs.begin(), of_jobs.end(), process.pid)) continue;
    activities_[process.user].processes.push_back(process);
    burdens[process.user].push_back({process.pid, spent[index], process.resident_bytes});
  }
  last_ = std::move(now);
  return burdens;
}

void Survey::list(const std::vector<std::string>& programs) {
  if (std::exchange(listed_, programs) == programs && next_programs_.valid()) return;
  next_programs_ = run_aside([programs] { return Programs{programs}; });
}

Survey::CloseLook Survey::look_at(const NodeRules& rules, const Burden& burden) const {
  CloseLook look{find(last_, burden.pid)->started, burden.bytes};
  const auto known = last_looks_.find(burden.pid);
  if (known != last_looks_.end() && burden.cpu == Millis{0} && known->second.started == look.started &&
      known->second.resident_bytes == look.resident_bytes)
    return known->second;
  if (!programs_.covers(burden.pid, watched_under(rules))) look.held_bytes = held_bytes(burden.pid);
  return look;
}

void Survey::look_closer(const NodeRules& rules, UserId user, std::vector<Burden>& burdens) {
  std::erase_if(burdens,
                [&](const Burden& each) { return !(looks_[each.pid] = look_at(rules, each)).held_bytes; });
  std::uint64_t total = 0;
  for (Burden& each : burdens) total += each.bytes = *looks_[each.pid].held_bytes;
  if (total >> 20 <= rules.rules.guard->memory_mib || burdens.size() < 2) return;
  const double distinct = distinct_part(user, burdens, total);
  for (Burden& each : burdens)
    each.bytes = static_cast<std::uint64_t>(static_cast<double>(each.bytes) * distinct);
}

// Until a measurement is in, the one before it stands.
double Survey::distinct_part(UserId user, const std::vector<Burden>& burdens, std::uint64_t total) {
  Sharing& sharing = sharing_[user];
  const auto now = host::Clock::now();
  const bool has_changed = 4 * std::max(total, sharing.of_bytes) > 5 * std::min(total, sharing.of_bytes);
  const bool is_due = !sharing.next.valid() && (has_changed || now - sharing.measured > kSharingLife);
  if (is_due) {
    sharing.of_bytes = total;
    sharing.measured = now;
    sharing.next = run_aside([burdens, total] {
      std::uint64_t distinct = 0;
      for (const Burden& each : burdens) distinct += share_bytes(each.pid).value_or(each.bytes);
      return std::min(1.0, static_cast<double>(distinct) / static_cast<double>(total));
    });
  }
  if (comes_within(sharing.next, is_due ? kPatience : Millis{0})) sharing.distinct = sharing.next.get();
  return sharing.distinct;
}

Load Survey::load_of(const std::vector<Burden>& burdens, Millis length) {
  Burden all;
  for (const Burden& each : burdens) {
    all.cpu += each.cpu;
    all.bytes += each.bytes;
  }
  return {length > Millis{0} ? static_cast<std::uint32_t>(100 * all.cpu / length) : 0, all.bytes >> 20};
}

Millis Survey::pass(const NodeRules& rules, const Judge& judge) {
  const LoginGuard& rule = *rules.rules.guard;
  const auto now = host::Clock::now();
  const auto length = std::chrono::round<Millis>(now - last_time_.value_or(now));
  last_looks_ = std::exchange(looks_, {});
  if (comes_within(next_programs_, Millis{0})) {
    programs_ = next_programs_.get();
    last_looks_.clear();
  }
  for (auto& [user, burdens] : take_sightings(rules)) {
    Activity& activity = activities_[user];
    const Offence* spell = judge.spell_of(user);
    activity.load = load_of(burdens, length);
    if (spell == nullptr && !is_heavy(rule, activity.load, false)) continue;
    look_closer(rules, user, burdens);
    activity.load = load_of(burdens, length);
    const bool throttled = spell != nullptr && spell->throttled;
    if (!is_heavy(rule, activity.load, throttled)) continue;
    const bool by_cpu = strains_cpu(rule, activity.load, throttled);
    const auto adds_less = [&](const Burden& a, const Burden& b) {
      return by_cpu ? a.cpu < b.cpu : a.bytes < b.bytes;
    };
    activity.culprit = std::max_element(burdens.begin(), burdens.end(), adds_less)->pid;
  }
  // One that hangs is kept, so that it gets no company.
  std::erase_if(sharing_, [&](const auto& each) {
    const Sharing& sharing = each.second;
    return now - sharing.measured > 2 * kSharingLife &&
           (!sharing.next.valid() || comes_within(sharing.next, Millis{0}));
  });
  last_time_ = now;
  return length;
}

// A shell on a terminal makes a process group for each pipeline, so the eldest of the group were typed.
std::vector<std::string> command_behind(const Activity& activity) {
  const Sighting* process = find(activity.processes, activity.culprit);
  if (process == nullptr) return {};
  for (std::size_t left = activity.processes.size(); left > 0; --left) {
    const Sighting* parent = find(activity.processes, process->parent);
    if (parent == nullptr || parent->group != process->group) break;
    process = parent;
  }
  std::vector<pid_t> stages;
  for (const Sighting& each : activity.processes) {
    const bool is_sibling = each.group == process->group && each.parent == process->parent;
    if (&each == process || (is_sibling && each.terminal != 0 && stages.size() < kMostStages))
      stages.push_back(each.pid);
  }
  auto words = run_aside([stages] { return pipeline_of(stages); });
  return comes_within(words, kCommandPatience) ? words.get() : std::vector<std::string>{};
}

}  // namespace allot::warden::guard
