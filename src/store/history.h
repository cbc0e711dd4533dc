// Reads the store on a connection of its own, which never holds up the writer.
//
// One thread at a time may use a History. No transaction stays open between calls, so a caller that takes its
// time over a long answer does not keep the write-ahead log from being reused.
#pragma once

#include <memory>
#include <span>

#include "base/result.h"
#include "model/history.h"

namespace allot::store {

class Sql;

// A row that may belong in the answer to a query. They sort in the order of the answer.
struct Candidate {
  JobId submission{};
  std::int64_t task = 0;
  RunId run;
  // Only for a row of several tasks. Read later, it would lack those that had since got rows of their own.
  std::shared_ptr<const std::string> record;
  Instant ended;
};

struct OwnedPayload {
  UserId owner{};
  Payload payload;
};

class History {
 public:
  // Requires: a Store has the file open.
  [[nodiscard]] static Result<std::unique_ptr<History>> open(const std::string& path);
  ~History();

  // A query is answered by listing its candidates, and then reading as many at a time as suits the caller.
  [[nodiscard]] Result<std::vector<Candidate>> candidates(const HistoryQuery& query);
  [[nodiscard]] Result<std::vector<HistoryRow>> read(const HistoryQuery& query,
                                                     std::span<const Candidate> some);

  [[nodiscard]] Result<std::vector<Association>> associations();
  // Oldest first: the latest limits::kPolicyChangesShown of those from the window's start to its end.
  [[nodiscard]] Result<std::vector<PolicyChange>> policy_changes(Window window);
  [[nodiscard]] Result<std::optional<OwnedPayload>> payload(JobId job);

 private:
  explicit History(std::unique_ptr<Sql> sql);

  std::unique_ptr<Sql> sql_;
};

}  // namespace allot::store
