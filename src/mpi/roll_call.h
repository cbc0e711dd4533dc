// Finds the rank whose end leaves the others waiting for ever.
//
// A task may run several MPI programs in turn, so each rank's rounds are counted. A rank is missed if it has
// ended without leaving a round that any rank has joined. So nobody is missed in a step that never uses MPI,
// or after MPI_Finalize.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace allot::mpi {

struct Deserter {
  enum class Kind : std::uint8_t { before_init, before_finalize, aborted };
  Kind kind = Kind::aborted;
  std::uint32_t rank = 0;
  int abort_code = 0;
};

// Ranks that the step does not have are ignored.
class RollCall {
 public:
  explicit RollCall(std::uint32_t size) : ranks_(size) {}

  void joined(std::uint32_t rank);
  void left(std::uint32_t rank);
  void aborted(std::uint32_t rank, int code);
  void ended(std::uint32_t rank);

  [[nodiscard]] bool uses_mpi() const { return round_ > 0; }
  // The first one. But a rank that has ended comes before one that has aborted and still lives, since ranks
  // abort when they lose a peer. A lone rank is never one, since nobody waits for it.
  [[nodiscard]] const std::optional<Deserter>& deserter() const { return deserter_; }

 private:
  struct Rank {
    std::uint32_t joined = 0;  // rounds
    std::uint32_t left = 0;
    bool aborted = false;
    bool ended = false;
  };

  void check(std::uint32_t ended_rank);
  void blame(Deserter deserter);

  std::vector<Rank> ranks_;
  std::vector<std::uint32_t> ended_;  // in order of time
  std::uint32_t round_ = 0;
  std::optional<Deserter> deserter_;
};

}  // namespace allot::mpi
