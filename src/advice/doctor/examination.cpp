#include "advice/doctor/examination.h"

#include "advice/doctor/catalogue.h"

namespace allot::advice {

std::optional<ExitStatus> Examination::exit() const {
  if (job() == nullptr) return patient.exit;
  return job()->outcome && job()->run ? std::optional{job()->outcome->exit} : std::nullopt;
}

bool Examination::has_failed() const {
  if (job() == nullptr) return patient.exit && !patient.exit->ok();
  return job()->outcome && job()->state != JobState::completed;
}

Lead* Examination::lead(std::string_view key) {
  const auto found = std::ranges::find_if(
      leads, [&](const Lead& each) { return each.key == key || each.finding.name == key; });
  return found == leads.end() ? nullptr : &*found;
}

void Examination::drop(std::string_view key) {
  std::erase_if(leads, [&](const Lead& each) { return each.key == key; });
}

Lead& Examination::add_known(std::string_view name, Basis basis) {
  const KnownProblem& problem = built_in(name);
  Lead& added = add(
      {.name = problem.name, .gravity = problem.gravity, .cause = problem.cause, .remedy = problem.remedy},
      basis);
  added.explains = problem.explains;
  return added;
}

Lead& Examination::add(Finding finding, Basis basis) {
  std::string key = finding.name;
  return leads.emplace_back(Lead{std::move(finding), std::move(key), basis});
}

}  // namespace allot::advice
