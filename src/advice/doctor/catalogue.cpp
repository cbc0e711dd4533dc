#include "advice/doctor/catalogue.h"

#include "advice_catalogue_text.h"
#include "base/check.h"
#include "site/site_file.h"

namespace allot::advice {

const std::vector<KnownProblem>& catalogue() {
  static const auto problems = site::read_catalogue(kCatalogueText);
  ALLOT_CHECK(problems.has_value());
  return *problems;
}

const KnownProblem& built_in(std::string_view name) {
  const KnownProblem* problem = named(catalogue(), name);
  ALLOT_CHECK(problem != nullptr);
  return *problem;
}

}  // namespace allot::advice
