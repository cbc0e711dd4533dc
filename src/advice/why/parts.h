// The parts of why().
#pragma once

#include "advice/why/why.h"
#include "core/inquiry/inquiry.h"

namespace allot::advice {

struct Hearsay;

// Both allot and Slurm plan a job that has no time limit for a year.
inline constexpr std::chrono::days kFarthestForeseen{300};

// One waiting job, as somebody asks about it.
struct Waiting {
  const Snapshot& snapshot;
  const QueueRow& row;
  UserId asker;
  core::Inquiry& inquiry;
  const Hearsay* hearsay = nullptr;  // if the job is Slurm's
  std::size_t jobs_behind = 0;       // that were left out of the snapshot
  mutable std::optional<std::vector<core::Rival>> known_rivals{};

  [[nodiscard]] const Job& job() const { return row.job; }
  [[nodiscard]] Rejection wait() const {
    return row.job.wait.value_or(Rejection{Cause::priority, Outlook::not_now});
  }
  // As they were at the first call.
  [[nodiscard]] const std::vector<core::Rival>& rivals() const {
    if (!known_rivals) known_rivals = inquiry.rivals(row.job.id);
    return *known_rivals;
  }
  [[nodiscard]] Instant now() const { return snapshot.time; }
};

// why.cpp. The first is for a job that is not in the queue, which has no forecast.
[[nodiscard]] std::string outlook_once_free(const Waiting& waiting);
// If the answer has nothing else to type.
void offer_to_follow(const Job& job, Why& answer);

// confirmation.cpp: drops the suggestions that would not work on Slurm, and marks the others.
void confirm_with_slurm(const Waiting& waiting, Why& answer);

// causes.cpp: sets the summary, and adds the evidence and the steps.
void explain_cause(const Waiting& waiting, Why& answer);

// evidence.cpp: each gives whole sentences.
[[nodiscard]] std::vector<std::string> node_evidence(const Waiting& waiting);
// Its paths on file systems that some compute node lacks.
[[nodiscard]] std::vector<std::string> mount_evidence(const Waiting& waiting);
[[nodiscard]] std::vector<std::string> rival_evidence(const Waiting& waiting,
                                                      const std::vector<core::Rival>& rivals);
// Who has what the job waits for, and until when.
[[nodiscard]] std::vector<std::string> holder_evidence(const Waiting& waiting, std::vector<JobPtr> holders,
                                                       std::string_view what);
[[nodiscard]] std::vector<std::string> outage_evidence(const Waiting& waiting,
                                                       const std::vector<std::string>& nodes);
[[nodiscard]] std::string reservation_evidence(const Waiting& waiting, const std::string& name);
[[nodiscard]] std::string person_text(const Snapshot& snapshot, UserId user);

// variations.cpp.
[[nodiscard]] std::vector<Suggestion> suggestions_for(const Waiting& waiting);
// How scontrol names exactly this record: for an array, only the tasks that wait together.
[[nodiscard]] std::string selector_text(const Job& job);

}  // namespace allot::advice
