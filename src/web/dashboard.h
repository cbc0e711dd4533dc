// All that `allot web` answers: the pages' files, the API and the metrics, each to those who may ask.
#pragma once

#include "web/access.h"
#include "web/api.h"

namespace allot::web {

struct Settings {
  Access access;
  Reader reader;
  Seconds refresh{0};
  bool only_metrics = false;
};

class Dashboard {
 public:
  // Refers to the source.
  Dashboard(Source& source, Settings settings);

  // A Handler.
  void serve(const Request& request, const Respond& respond);

 private:
  [[nodiscard]] Outcome<> route(const Request& request, const Respond& respond);

  Settings settings_;
  std::map<std::string, Response, std::less<>> files_;
  Api api_;
};

}  // namespace allot::web
