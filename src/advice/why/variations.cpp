// Searches for the least changes that would start a job sooner.
#include <fmt/core.h>

#include "advice/prose.h"
#include "advice/why/changes.h"
#include "advice/why/parts.h"
#include "base/text/strings.h"
#include "core/fit/bisect.h"

namespace allot::advice {
namespace {

using Foresee = core::Inquiry::Foresee;

constexpr std::size_t kMostSuggestions = 4;
// In looks at a node, beyond those that the copy has cost: about 25 and 40 ms.
constexpr std::uint64_t kLooksForNow = 1'000'000;
constexpr std::uint64_t kLooksInAll = 1'600'000;
constexpr Minutes kLeastGain{5};

Change with(Change change, const Dial& dial, std::uint64_t value) {
  dial.set(change, value);
  return change;
}

class Seeker {
 public:
  explicit Seeker(const Waiting& waiting)
      : waiting_(waiting),
        job_(waiting.job()),
        first_look_(waiting.inquiry.looks()),
        dials_(dials_of(job_)),
        moves_(moves_of(job_, waiting.snapshot.site, waiting.wait())) {}

  std::vector<Suggestion> for_job_in_queue() {
    for (const Dial& dial : dials_) {
      if (const auto value = most_that_starts({}, dial)) offer_if_now(with({}, dial, *value));
    }
    for (const Change& move : moves_) offer_if_now(move);
    if (found_.empty()) try_pairs();
    if (found_.empty() && waiting_.wait().outlook == Outlook::never) try_most_admitted();
    if (found_.empty()) try_later();
    found_.resize(std::min(found_.size(), kMostSuggestions));
    return std::move(found_);
  }

  std::vector<Suggestion> for_job_with_begin() {
    const Change change = begin_now(waiting_.now());
    const auto chance = waiting_.inquiry.suppose(job_.id, change.update, Foresee::later_too);
    if (chance && chance->start && chance->start < job_.request().begin) offer(change, *chance);
    return std::move(found_);
  }

 private:
  [[nodiscard]] bool has_spent(std::uint64_t most) const {
    return waiting_.inquiry.looks() - first_look_ > most;
  }

  bool starts_now(const Change& change) {
    const auto chance = waiting_.inquiry.suppose(job_.id, change.update, Foresee::only_now);
    return chance && chance->starts_now;
  }

  [[nodiscard]] bool is_admitted(const Change& base, const Dial& dial, std::uint64_t value) const {
    return waiting_.inquiry.admits(job_.id, with(base, dial, value).update);
  }

  // Another option may forbid the least: 200 tasks do not fit one node.
  std::optional<std::uint64_t> least_admitted(const Change& base, const Dial& dial) {
    const auto is_refused = [&](std::uint64_t value) { return !is_admitted(base, dial, value); };
    if (!is_refused(dial.least)) return dial.least;
    if (is_refused(dial.asked - 1)) return std::nullopt;
    return core::largest_fitting(dial.least, dial.asked - 1, is_refused) + 1;
  }

  // A search that is cut short still gives a value that has been tried.
  std::optional<std::uint64_t> most_that_starts(const Change& base, const Dial& dial) {
    const auto least = has_spent(kLooksForNow) ? std::nullopt : least_admitted(base, dial);
    if (!least || !starts_now(with(base, dial, *least))) return std::nullopt;
    const std::uint64_t good = core::largest_fitting(*least + 1, dial.asked - 1, [&](std::uint64_t value) {
      return !has_spent(kLooksInAll) && starts_now(with(base, dial, value));
    });
    const std::uint64_t tidy = std::max(*least, dial.tidy(good));
    return tidy == good || starts_now(with(base, dial, tidy)) ? tidy : good;
  }

  void offer_if_now(const Change& change) {
    if (has_spent(kLooksInAll) && !found_.empty()) return;
    if (starts_now(change)) offer(change, {.starts_now = true, .start = waiting_.now()});
  }

  // Such as fewer CPUs with less memory, or less time in a partition for short jobs.
  void try_pairs() {
    for (std::size_t first = 0; first < dials_.size(); ++first) {
      for (std::size_t second = first + 1; second < dials_.size(); ++second) {
        const auto other = most_that_starts(with({}, dials_[first], dials_[first].least), dials_[second]);
        const Change base = other ? with({}, dials_[second], *other) : Change{};
        if (const auto one = other ? most_that_starts(base, dials_[first]) : std::nullopt)
          offer_if_now(with(base, dials_[first], *one));
      }
    }
    for (const Change& move : dials_.empty() ? std::vector<Change>{} : moves_) {
      if (const auto value = most_that_starts(move, dials_.front()))
        offer_if_now(with(move, dials_.front(), *value));
    }
  }

  // For a job that asks for too much.
  void try_most_admitted() {
    for (const Dial& dial : dials_) {
      const auto fits = [&](std::uint64_t value) { return is_admitted({}, dial, value); };
      if (!fits(dial.least)) continue;
      const Change change = with({}, dial, core::largest_fitting(dial.least, dial.asked, fits));
      const auto chance = waiting_.inquiry.suppose(job_.id, change.update, Foresee::later_too);
      if (chance && chance->start) offer(change, *chance);
    }
  }

  void try_later() {
    if (has_spent(kLooksForNow)) return;
    const auto unchanged = waiting_.inquiry.suppose(job_.id, {}, Foresee::later_too);
    std::optional<Instant> to_beat = unchanged ? unchanged->start : std::nullopt;
    if (const auto& shown = waiting_.row.forecast)
      to_beat = std::min(to_beat.value_or(shown->start), shown->start);
    std::vector<Change> changes = moves_;
    for (const Dial& dial : dials_) changes.push_back(with({}, dial, std::max(dial.least, dial.asked / 2)));
    for (const Change& change : changes) {
      if (has_spent(kLooksInAll)) break;
      const auto chance = waiting_.inquiry.suppose(job_.id, change.update, Foresee::later_too);
      if (chance && chance->start && is_clearly_sooner(*chance->start, to_beat)) offer(change, *chance);
    }
    std::ranges::stable_sort(found_, {}, &Suggestion::start);
  }

  [[nodiscard]] bool is_clearly_sooner(Instant start, std::optional<Instant> than) const {
    return !than || *than - start >= std::max<Millis>(kLeastGain, (*than - waiting_.now()) / 10);
  }

  [[nodiscard]] std::string effect_of(const Change& change, const core::Chance& chance) const {
    const char* who = task_count(job_) > 1 ? "its next task" : "it";
    std::string text = chance.starts_now ? fmt::format("{} starts now", who)
                                         : fmt::format("{} likely starts {}", who,
                                                       when_and_how_soon(*chance.start, waiting_.now()));
    const Cause cause = waiting_.wait().cause;
    if (chance.starts_now && change.update.time_limit && change.options.size() == 1) {
      if (cause == Cause::maintenance) text += ", before the maintenance";
      if (cause == Cause::nodes_reserved) text += ", before the reservation";
      if (cause == Cause::priority) text += ", in a gap before the jobs ahead";
    }
    if (chance.preempts) text += ", by preempting other jobs";
    return change.caveat.empty() ? text : text + "; " + change.caveat;
  }

  void offer(const Change& change, const core::Chance& chance) {
    std::string command = "scontrol update JobId=" + selector_text(job_);
    for (const std::string& setting : change.settings) command += ' ' + shell_word(setting);
    std::vector<std::string> phrases;
    phrases.reserve(change.options.size());
    for (const std::string& option : change.options)
      phrases.push_back(option.ends_with('=') ? "no " + option.substr(0, option.size() - 1)
                                              : printable(option));
    found_.push_back(
        {change.update,
         change.options,
         {fmt::format("With {} {}", listed(phrases), effect_of(change, chance)), std::move(command)},
         *chance.start,
         chance.starts_now});
  }

  const Waiting& waiting_;
  const Job& job_;
  std::uint64_t first_look_;
  std::vector<Dial> dials_;
  std::vector<Change> moves_;
  std::vector<Suggestion> found_;
};

}  // namespace

std::string selector_text(const Job& job) {
  if (task_count(job) == 1) return job_name(job);
  return shell_word(fmt::format("{}_[{}]", number(job.submission->id), job.array->tasks.to_string()));
}

std::vector<Suggestion> suggestions_for(const Waiting& waiting) {
  const Job& job = waiting.job();
  const Cause cause = waiting.wait().cause;
  if (cause == Cause::begin_time) return Seeker{waiting}.for_job_with_begin();
  if (core::keeps_out_of_queue(cause) || cause == Cause::array_throttle || job.hold != Hold::none) return {};
  return Seeker{waiting}.for_job_in_queue();
}

}  // namespace allot::advice
