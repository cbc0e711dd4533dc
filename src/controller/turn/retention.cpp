#include "controller/turn/retention.h"

#include <spdlog/spdlog.h>

#include "base/text/times.h"

namespace allot::controller {
namespace {

constexpr int kRestPerWork = 4;

// So a job outstays `keep` by about a hundredth, or an hour.
Seconds pause_between_rounds(Seconds keep) {
  return std::clamp<Seconds>(keep / 100, Seconds{1}, std::chrono::hours{1});
}

}  // namespace

void Retention::tend(Instant now, const core::Core& core) {
  const auto keep = core.site().keep_history;
  if (std::exchange(keep_, keep) != keep) {
    round_.reset();
    due_ = now;
    if (keep)
      spdlog::info("by keep_history, the jobs that ended before {} are deleted", format_instant(now - *keep));
    if (!keep) std::ignore = store::Pruner::forget_time(*store_);
  }
  // The last test is for a clock that was set back.
  if (!keep || (now < due_ && due_ <= now + 2 * pause_between_rounds(*keep))) return;

  const auto began = Clock::now();
  const auto pruned = prune(now, *keep, core);
  const auto took = std::chrono::ceil<Millis>(Clock::now() - began);
  const std::string trouble = pruned ? "" : pruned.error().message;
  if (std::exchange(trouble_, trouble) != trouble && !pruned)
    spdlog::warn("cannot remove old jobs: {}", trouble);
  if (!pruned || round_->is_done()) round_.reset();
  due_ = now + took + (round_ ? took * kRestPerWork : pause_between_rounds(*keep));
}

Result<> Retention::begin_round(Instant now, Seconds keep) {
  const auto last_began = std::exchange(round_began_, Clock::now());
  auto round =
      store::Pruner::begin(*store_, keep, now, std::chrono::floor<Millis>(round_began_ - last_began));
  ALLOT_TRY(round);
  round_ = std::move(*round);
  const bool doubts = round_->doubt() > Millis{0};
  if (!std::exchange(doubts_clock_, doubts) && doubts) {
    spdlog::warn(
        "the clock is {} days further than when the history was last pruned; in case it is wrong, old jobs "
        "are removed only gradually",
        std::chrono::round<std::chrono::days>(round_->doubt()).count());
  }
  return {};
}

// The core knows a submission for as long as any of its jobs is listed, or a waiting job depends on it.
Result<> Retention::prune(Instant now, Seconds keep, const core::Core& core) {
  if (!round_) ALLOT_TRY(begin_round(now, keep));
  return round_->slice([&](JobId submission) { return core.knows(submission); });
}

}  // namespace allot::controller
