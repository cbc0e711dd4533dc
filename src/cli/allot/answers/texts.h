// Answers that more than one command gives, and their text.
#pragma once

#include "advice/why/why.h"
#include "cli/allot/answers/json.h"
#include "cli/allot/answers/page.h"
#include "cli/allot/answers/source/gather.h"

namespace allot::cli::answers {

[[nodiscard]] inline Provenance provenance_of(const Source& source, Topic topic) {
  return {source.engine(), source.gaps(topic)};
}

inline void write_gaps(Page& page, const Provenance& provenance) {
  if (provenance.gaps.empty()) return;
  page.gap();
  page.paragraph("Bear in mind:", "", Tone::faint);
  for (const std::string& gap : provenance.gaps) page.paragraph(gap, "  - ", Tone::faint);
}

// doctor.cpp. `records` are those of one job or array.
[[nodiscard]] advice::Diagnosis diagnose(Source& source, const std::vector<HistoryRow>& records,
                                         const advice::Surroundings& surroundings);
void write_diagnosis(Page& page, const advice::Diagnosis& diagnosis);
// What doctor prints: the diagnosis, and if no finding has something to type, the next question to ask.
void write_visit(Page& page, const advice::Diagnosis& diagnosis, const std::vector<HistoryRow>& records);

// fit.cpp.
[[nodiscard]] Result<advice::Fitting> fitting_for_job(Source& source, const std::string& subject);
void write_fit(Page& page, const advice::Fit& fit);

// why.cpp.
[[nodiscard]] Result<Explained> ask_why(Source& source, const std::string& subject);
void write_why(Page& page, const advice::Why& why);

}  // namespace allot::cli::answers
