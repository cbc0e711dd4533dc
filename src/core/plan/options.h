// One waiting job in all the partitions that it was sent to, those of a higher tier first. Changes nothing.
#pragma once

#include "core/plan/search.h"

namespace allot::core {

// Refers to the ground and the submission, which must outlive it.
class Options {
 public:
  Options(const Ground& ground, const Submission& submission, Instant now,
          std::optional<Instant> eligible = std::nullopt, const Planning& planning = {});

  [[nodiscard]] const std::vector<std::unique_ptr<Search>>& searches() const { return searches_; }

  // Drops the partitions in which the job cannot be planned. If none is left, says why not in the first.
  //
  // A job at a limit is not planned for, so that it holds up nobody. But once others have started under that
  // limit while it waited it must be, or a stream of small jobs could keep the limit used up for ever.
  [[nodiscard]] std::optional<Rejection> drop_hopeless(Turn waiting_since);

  // These require that drop_hopeless() has left some.
  // The reservation or the limit that keeps it from starting now, if one does in every partition.
  [[nodiscard]] std::optional<Rejection> deferral() const;
  [[nodiscard]] std::optional<Rejection> lack_of_licences() const {
    return searches_.front()->lack_of_licences(now_);
  }
  // The earliest room, or the reservation that leaves none.
  [[nodiscard]] Result<Opening, Rejection> later(Instant not_before) const;

 private:
  void note(Rejection obstacle);

  Instant now_;
  std::vector<std::unique_ptr<Search>> searches_;
  std::optional<Rejection> obstacle_;
  std::map<const Search*, Rejection> limits_in_the_way_;
};

[[nodiscard]] Forecast forecast_of(const Opening& opening, const NodePool& nodes);

}  // namespace allot::core
