// The questions of wire/monitor.h, from a command.
#pragma once

#include "cli/common/client.h"
#include "wire/monitor.h"

namespace allot::cli {

// A daemon of a release that does not know the question gives an Error that says what to do.
[[nodiscard]] Answer<wire::Monitored> exchange_monitor(wire::monitor::Query query);

template <class Expected, class Question>
[[nodiscard]] Answer<Expected> ask_monitor(Question question) {
  const auto reply = exchange_monitor({std::move(question)});
  ALLOT_TRY(reply);
  if (const auto* expected = std::get_if<Expected>(&reply->answer->body)) return *expected;
  return tl::make_unexpected(CallFailure{Error{"the cluster gave an answer of the wrong kind"}});
}

}  // namespace allot::cli
