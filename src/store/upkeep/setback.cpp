#include "store/upkeep/setback.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/text/shell.h"
#include "model/setback.h"
#include "store/schema.h"

namespace allot::store {
namespace {

void hold(Job job, Instant now, Journal& journal) {
  job.state = JobState::pending;
  job.run.reset();
  job.hold = Hold::user;  // its owner knows best whether it has run
  job.wait = Rejection{.cause = Cause::held_by_user, .outlook = Outlook::not_now, .subject = kHeldBySetback};
  const RunId run = job.run_id();
  journal.events.push_back({now, run, Event::Kind::held});
  journal.jobs[run] = std::make_shared<const Job>(std::move(job));
}

Result<> add_to_list(const std::string& path, const std::vector<JobId>& jobs) {
  if (jobs.empty()) return {};
  std::string lines;
  for (const JobId id : jobs) lines += fmt::format("{}\n", number(id));
  const Fd file{::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600)};
  return file && write_all(file.get(), lines) ? Result<>{} : fail_errno(path);
}

}  // namespace

Result<Setback> set_back(Store& store, const Extent& reached, Instant now) {
  ALLOT_TRY(store.skip_ids_below(reached.next_id));
  Setback setback{store.next_id().value_or(reached.next_id)};
  Journal journal;
  const auto consider = [&](Job job) {
    const bool waits = job.state == JobState::pending || job.configuring();
    if (!waits && !job.settled()) ++setback.running;
    if (!waits || job.hold != Hold::none) return;
    setback.held.push_back(job.id);
    hold(std::move(job), now, journal);
  };
  const auto unfinished = store.submissions_active(kNotEnded);
  ALLOT_TRY(unfinished);
  for (const JobId submission : *unfinished) ALLOT_TRY(store.for_each_job(submission, consider));
  const auto nodes = store.nodes();
  ALLOT_TRY(nodes);
  for (const NodeStatus& status : *nodes) {
    if (!status.boot_id.empty()) (journal.nodes[status.name] = status).boot_id = kBootAfterSetback;
  }
  ALLOT_TRY(add_to_list(held_list_beside(store.path()), setback.held));
  ALLOT_TRY(store.commit({}, journal));
  ALLOT_TRY(store.skip_events_past(reached.last_event, now));
  return setback;
}

std::string held_list_beside(const std::string& store_path) {
  return store_path.substr(0, store_path.rfind('/') + 1) + kHeldListName;
}

std::vector<std::string> describe(const Setback& setback, const std::string& held_list) {
  std::vector<std::string> sentences{fmt::format(
      "Jobs that were submitted or started since are forgotten, and killed if they still run. New ids "
      "begin at {}.",
      number(setback.next_id))};
  if (setback.running > 0) {
    sentences.push_back(fmt::format(
        "Jobs that were running ({}) go on if they still are. Otherwise they end as NODE_FAIL, and are "
        "held if they may be requeued.",
        setback.running));
  }
  if (!setback.held.empty()) {
    sentences.push_back(fmt::format(
        "Jobs that were waiting ({}) are held, since they may have run. Their owners can release them, "
        "and `xargs scontrol release < {}` releases all.",
        setback.held.size(), shell_word(held_list)));
  }
  return sentences;
}

}  // namespace allot::store
