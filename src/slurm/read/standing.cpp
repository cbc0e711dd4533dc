#include "slurm/read/standing.h"

#include <fmt/core.h>

#include <array>

#include "base/text/strings.h"
#include "slurm/read/cells.h"

namespace allot::slurm {
namespace {

constexpr auto kShareFields =
    std::to_array<std::string_view>({"Account", "User", "RawShares", "RawUsage", "FairShare"});
constexpr auto kFactorFields = std::to_array<std::string_view>({"%i", "%a", "%f", "%j", "%p", "%q"});

// Neither command prints a name that a user can choose, so this is mark enough. sshare takes no other.
Result<Table> table_of(const Output& output, std::size_t columns) { return Table::of(output, columns, "|"); }

}  // namespace

Query shares_query() {
  return {{"sshare", "--all", "--noheader", "--parsable",
           "--format=" + join({kShareFields.begin(), kShareFields.end()}, ",")}};
}

Result<std::vector<ShareRow>> read_shares(const Result<Output>& output) {
  ALLOT_TRY(output);
  const auto table = table_of(*output, kShareFields.size());
  ALLOT_TRY(table);
  Values values{output->command};
  std::vector<ShareRow> rows;
  rows.reserve(table->size());
  for (std::size_t at = 0; at < table->size(); ++at) {
    const Row<kShareFields> row{(*table)[at]};
    const std::string_view indented = row["Account"].text;
    rows.push_back({.account = std::string(trim(indented)),
                    .user = std::string(row["User"].text),
                    .depth = static_cast<std::uint32_t>(indented.size() - trim(indented).size()),
                    .shares = parse_u32(row["RawShares"].text).value_or(1),  // or "parent"
                    .usage = values.real(row["RawUsage"]),
                    .factor = values.real(row["FairShare"])});
  }
  ALLOT_TRY(values.verdict());
  return rows;
}

Query factors_query(const std::vector<JobId>& jobs) {
  std::vector<std::string> ids;
  ids.reserve(jobs.size());
  for (const JobId job : jobs) ids.push_back(std::to_string(number(job)));
  Query query{
      {"sprio", "--noheader", "--format=" + join({kFactorFields.begin(), kFactorFields.end()}, "|") + '|'}};
  if (!ids.empty()) query.words.push_back("--jobs=" + join(ids, ","));
  return query;
}

Result<std::map<JobId, PriorityFactors>> read_factors(const Result<Output>& output) {
  ALLOT_TRY(output);
  const auto table = table_of(*output, kFactorFields.size());
  ALLOT_TRY(table);
  Values values{output->command};
  std::map<JobId, PriorityFactors> factors;
  for (std::size_t at = 0; at < table->size(); ++at) {
    const Row<kFactorFields> row{(*table)[at]};
    factors.try_emplace(
        JobId{values.required_count(row["%i"])},
        PriorityFactors{values.real(row["%a"]), values.real(row["%f"]), values.real(row["%j"]),
                        values.real(row["%p"]), values.real(row["%q"])});
  }
  ALLOT_TRY(values.verdict());
  return factors;
}

}  // namespace allot::slurm
