// Answers that more than one command gives, and their text.
#pragma once

#include "advice/why/why.h"
#include "cli/allot/answers/page.h"
#include "cli/allot/answers/source.h"

namespace allot::cli::answers {

// doctor.cpp. `records` are those of one job or array.
[[nodiscard]] advice::Diagnosis diagnose(const std::vector<HistoryRow>& records,
                                         const advice::Surroundings& surroundings);
void write_diagnosis(Page& page, const advice::Diagnosis& diagnosis);
// What doctor prints: the diagnosis, and if no finding has something to type, the next question to ask.
void write_visit(Page& page, const advice::Diagnosis& diagnosis, const std::vector<HistoryRow>& records);

// fit.cpp.
[[nodiscard]] Result<advice::Fitting> fitting_for_job(const std::string& subject);
void write_fit(Page& page, const advice::Fit& fit);

// why.cpp.
[[nodiscard]] Result<std::pair<Job, advice::Why>> ask_why(const std::string& subject);
void write_why(Page& page, const advice::Why& why);

}  // namespace allot::cli::answers
