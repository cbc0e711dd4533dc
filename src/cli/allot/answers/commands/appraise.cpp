// allot appraise: what an agent runs for the mail at a job's end.
#include "base/text/strings.h"
#include "cli/allot/answers/commands.h"
#include "cli/allot/answers/texts.h"
#include "cli/common/console.h"
#include "host/process/identity.h"

namespace allot::cli {
namespace {

constexpr Look kForMail{.width = 76};

Result<Identity> identity_of(std::span<const std::string> words) {
  std::vector<std::uint32_t> ids;
  for (const std::string& word : words) {
    if (const auto id = parse_u32(word)) ids.push_back(*id);
  }
  if (ids.size() != words.size() || ids.size() < 2) return fail("only allot's daemon runs this command");
  Identity identity{UserId{ids[0]}, GroupId{ids[1]}};
  for (const std::uint32_t id : std::span{ids}.subspan(2))
    identity.supplementary_groups.push_back(GroupId{id});
  return identity;
}

}  // namespace

Result<int> appraise(std::span<const std::string> words) {
  // Here and not before exec(), after which the user could trace a process that is in no job's cgroup.
  ALLOT_TRY(identity_of(words.subspan(words.empty() ? 0 : 1)).and_then(host::assume));
  const auto source = answers::own_source();
  const auto records = answers::records_of(*source, words.front());
  ALLOT_TRY(records);
  const auto surroundings = answers::surroundings_of(*source, *records);
  ALLOT_TRY(surroundings);
  Page page{kForMail};
  answers::write_diagnosis(page, answers::diagnose(*source, *records, *surroundings));
  if (const auto fitting = answers::fitting_for_job(*source, words.front())) {
    page.gap();
    answers::write_fit(page, advice::fit(*fitting));
  }
  print(page.text());
  return 0;
}

}  // namespace allot::cli
