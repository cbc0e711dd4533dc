#include "mpi/roll_call.h"

namespace allot::mpi {

void RollCall::joined(std::uint32_t rank) {
  if (rank >= ranks_.size() || ++ranks_[rank].joined <= round_) return;
  ++round_;
  for (const std::uint32_t gone : ended_) check(gone);
}

void RollCall::left(std::uint32_t rank) {
  if (rank < ranks_.size()) ranks_[rank].left = ranks_[rank].joined;
}

void RollCall::aborted(std::uint32_t rank, int code) {
  if (rank >= ranks_.size()) return;
  ranks_[rank].aborted = true;
  blame({Deserter::Kind::aborted, rank, code});
}

void RollCall::ended(std::uint32_t rank) {
  if (rank >= ranks_.size()) return;
  ranks_[rank].ended = true;
  ended_.push_back(rank);
  check(rank);
}

void RollCall::check(std::uint32_t ended_rank) {
  const Rank& rank = ranks_[ended_rank];
  if (rank.left == round_ || rank.aborted) return;
  blame(
      {rank.joined > rank.left ? Deserter::Kind::before_finalize : Deserter::Kind::before_init, ended_rank});
}

void RollCall::blame(Deserter deserter) {
  const bool prevails = !deserter_ || (ranks_[deserter.rank].ended && !ranks_[deserter_->rank].ended);
  if (prevails && ranks_.size() > 1) deserter_ = deserter;
}

}  // namespace allot::mpi
