// The API's answers as JSON text, as web/src/api.ts states them. Bytes that are no UTF-8 become U+FFFD.
#pragma once

#include <array>

#include "web/source.h"

namespace allot::web {

// By Action.
inline constexpr std::array<std::string_view, 3> kActionNames{"cancel", "hold", "release"};

// Whom an answer is for. The public is told no name of a user, an account, a job or a reservation, and
// nothing that a person has typed.
struct Reader {
  UserId user{};
  std::string name;
  bool is_public = false;
};

struct JobDetails {
  overview::JobView view;
  std::vector<Action> actions;
  std::vector<NodeSamples> samples;
};

[[nodiscard]] Response response_of(const Failure& failure);

[[nodiscard]] std::string json_of(const overview::SiteView& site, std::string_view engine, Seconds refresh,
                                  const Reader& reader);
[[nodiscard]] std::string json_of(const Stamped<overview::ClusterView>& cluster, const Reader& reader);
[[nodiscard]] std::string json_of(const Stamped<overview::PlanView>& plan, const Reader& reader);
[[nodiscard]] std::string json_of(const Stamped<overview::NodeView>& node, const Reader& reader);
[[nodiscard]] std::string json_of(const Stamped<HistorySeries>& history, bool is_of_node);

// These are never for the public.
[[nodiscard]] std::string json_of(const Stamped<overview::JobList>& jobs, const Reader& reader);
[[nodiscard]] std::string json_of(const Stamped<JobDetails>& job, const Reader& reader);
[[nodiscard]] std::string json_of(const Stamped<overview::UsageView>& usage, const Reader& reader);
[[nodiscard]] std::string json_of(const LogPart& log);

}  // namespace allot::web
