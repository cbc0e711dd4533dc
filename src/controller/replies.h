// What the parts of the controller share about answering a call.
#pragma once

#include "wire/links.h"

namespace allot::controller {

struct Caller {
  Identity identity;
  std::shared_ptr<wire::ReplySink> answer;
};

[[nodiscard]] inline wire::Reply refusal(Rejection rejection) { return Refusal{{std::move(rejection)}}; }

[[nodiscard]] inline wire::Reply unavailable(std::string why) {
  return refusal({.cause = Cause::unavailable, .outlook = Outlook::not_now, .subject = std::move(why)});
}

// The job as `reader` may see it.
[[nodiscard]] inline Job shown_to(UserId reader, const Site& site, Job job) {
  if (reader == job.user() || site.is_administrator(reader)) return job;
  auto submission = std::make_shared<Submission>(*job.submission);
  submission->request.labels.submit_line.clear();
  submission->request.labels.script.reset();
  job.submission = std::move(submission);
  return job;
}

}  // namespace allot::controller
