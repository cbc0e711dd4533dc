// The dashboard's two sources.
#pragma once

#include "advice/engine.h"
#include "web/json.h"

namespace allot::cli::dashboard {

// What is done alike on both engines.
class CommonSource : public web::Source {
 public:
  explicit CommonSource(advice::Engine engine) : engine_(engine) {}

  [[nodiscard]] std::string_view engine() const final;
  [[nodiscard]] web::Outcome<std::string> advise(const JobSelector& job, web::Advice advice) final;
  [[nodiscard]] web::LogPart log(const overview::JobView& job, web::Stream stream,
                                 std::optional<std::uint64_t> offset) final;
  [[nodiscard]] web::Outcome<web::Response> metrics() final;

 private:
  advice::Engine engine_;
};

[[nodiscard]] std::unique_ptr<web::Source> own_source();
[[nodiscard]] std::unique_ptr<web::Source> slurm_source(const web::Reader& reader);

// "12" or "12_3". Requires: it has no more than one task.
[[nodiscard]] std::string id_text(const JobSelector& job);
[[nodiscard]] web::Failure unavailable(const Error& error);
// "There is no such KIND."
[[nodiscard]] web::Failure no_such(std::string_view kind);

}  // namespace allot::cli::dashboard
