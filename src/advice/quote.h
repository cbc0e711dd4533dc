// What a cluster says of a job that has not been submitted.
#pragma once

#include <functional>

#include "advice/tariff.h"
#include "base/result.h"
#include "model/job/job.h"

namespace allot::advice {

struct Quote {
  Submission admitted;  // with the site's defaults and adjustments
  std::optional<Forecast> forecast;
  std::optional<CpusRaised> cpus_raised;
  Bill bill;
};

// Fails with no rejections if the cluster could not be asked.
using Quoter = std::function<Result<Quote, Refusal>(const JobRequest&)>;

}  // namespace allot::advice
