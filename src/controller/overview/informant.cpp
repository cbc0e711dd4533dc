#include "controller/overview/informant.h"

namespace allot::controller {

overview::Informant informant_of(const Sight& sight, Instant now) {
  const auto name_of = [&people = sight.people](UserId user) {
    const auto found = people.all().find(user);
    return found == people.all().end() ? std::to_string(number(user)) : found->second.name;
  };
  const auto prospect_of = [plan = sight.plan, foresight = sight.foresight, now](const Job& job) {
    const auto begin = job.request().begin > now ? job.request().begin : std::nullopt;
    if (job.wait) return overview::Prospect{reason_code(job), begin};
    core::Prospect prospect = plan->of(job);
    const auto forecast = foresight->forecast(job.id, std::move(prospect.forecast));
    return overview::Prospect{reason_code(prospect.wait), forecast ? std::max(forecast->start, now) : begin};
  };
  return {name_of, prospect_of};
}

overview::Informant informant_of(View& view, Instant now) {
  overview::Informant informant;
  view.look([&](const Sight& sight) { informant.prospect_of = informant_of(sight, now).prospect_of; });
  informant.name_of = [&view, known = std::map<UserId, std::string>{}](UserId user) mutable {
    if (!known.contains(user)) view.look([&](const Sight& sight) { known[user] = sight.people[user].name; });
    return known[user];
  };
  return informant;
}

}  // namespace allot::controller
