#include "web/dashboard.h"

#include "pages/files.h"

namespace allot::web {

Dashboard::Dashboard(Source& source, Settings settings)
    : settings_(std::move(settings)), api_(source, settings_.reader, settings_.refresh) {
  for (const pages::File& file : pages::files())
    files_.emplace(file.name, response_of(std::string(file.bytes), file.media_type));
}

void Dashboard::serve(const Request& request, const Respond& respond) {
  if (const auto routed = route(request, respond); !routed) respond(response_of(routed.error()));
}

Outcome<> Dashboard::route(const Request& request, const Respond& respond) {
  const auto target = parse_target(request.target);
  ALLOT_TRY(target);
  const std::string first = target->path.empty() ? "index.html" : target->path.front();
  const bool is_for_facts = first == "api" || first == "metrics";
  ALLOT_TRY(is_for_facts ? admit_to_facts(settings_.access, request)
                         : admit_to_files(settings_.access, request));
  if (settings_.only_metrics && first != "metrics")
    return refuse(Status::not_found, "This server has only /metrics.");
  if (first == "api") return api_.serve(request.method, *target, respond);
  const auto file = files_.find(first);
  if (target->path.size() > 1 || (!is_for_facts && file == files_.end()))
    return refuse(Status::not_found, "There is nothing at this address.");
  if (request.method != "GET") return refuse(Status::wrong_method, "This address takes only GET.");
  is_for_facts ? api_.serve_metrics(respond) : respond(file->second);
  return {};
}

}  // namespace allot::web
