// Reads jobs in the orders that a dashboard lists them in, a bounded number at a time.
//
// Like a History, it has a connection of its own, is for one thread at a time, and leaves no transaction
// open. Only ended_in() and run() give an attempt that is not a job's latest.
#pragma once

#include <functional>
#include <memory>

#include "base/result.h"
#include "model/job/job.h"

namespace allot::store {

class Sql;

class JobLists {
 public:
  // Gives false to hear of no more. It must not call the same function of the lists again.
  using Take = std::function<bool(Job)>;

  struct Slice {
    std::vector<JobPtr> runs;  // only those that started
    Instant from;              // it has each that ended then or later
  };

  // Requires: a Store has the file open.
  [[nodiscard]] static Result<std::unique_ptr<JobLists>> open(const std::string& path);
  ~JobLists();

  // One record of each of the user's latest `most` submissions, newest first.
  [[nodiscard]] Result<> submissions_of(UserId user, std::size_t most, const Take& take);
  // In order of task, and so with the tasks that wait together last.
  [[nodiscard]] Result<> family(JobId submission, const Take& take);
  // The record with that id, or the one that has the selector's first task.
  [[nodiscard]] Result<std::optional<Job>> find(const JobSelector& selector);
  [[nodiscard]] Result<std::optional<Job>> run(RunId run);
  // About `count` of the last runs to have ended in the window.
  [[nodiscard]] Result<Slice> ended_in(Window window, std::size_t count);

 private:
  explicit JobLists(std::unique_ptr<Sql> sql);

  std::unique_ptr<Sql> sql_;
};

}  // namespace allot::store
