// A report as text.
#pragma once

#include "cli/sreport/rows.h"

namespace allot::cli::sreport {

// The banner, the titles and the rows. Fails for a field in format= that the report does not have.
[[nodiscard]] Result<std::string> report_text(const Question& question, const std::string& cluster,
                                              const std::vector<Row>& rows);

// What format= takes.
[[nodiscard]] std::vector<std::string_view> field_names(Report report);

}  // namespace allot::cli::sreport
