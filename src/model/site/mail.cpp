#include "model/site/mail.h"

#include <algorithm>
#include <array>

#include "base/text/strings.h"

namespace allot {
namespace {

constexpr std::size_t kMostAddresses = 10;

// In the order of MailType.
constexpr auto kTypeNames =
    std::to_array<std::string_view>({"BEGIN", "END", "FAIL", "REQUEUE", "INVALID_DEPEND", "TIME_LIMIT",
                                     "TIME_LIMIT_50", "TIME_LIMIT_80", "TIME_LIMIT_90", "ARRAY_TASKS"});

bool is_plain(std::string_view part, std::string_view further) {
  const auto is_allowed = [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || further.find(c) != std::string_view::npos;
  };
  return !part.empty() && !part.starts_with('-') && std::ranges::all_of(to_lower(part), is_allowed);
}

}  // namespace

bool wants_mail(const Job& job, MailType type) {
  const auto types = split(job.request().labels.mail_types, ',');
  return std::ranges::find(types, kTypeNames.at(number(type))) != types.end();
}

Result<std::vector<std::string>> mail_addresses(std::string_view text) {
  std::vector<std::string> addresses;
  for (const std::string_view piece : split(text, ',')) {
    const auto [mailbox, domain] = cut(trim(piece), '@');
    if (!is_plain(mailbox, "._+-='") || (domain && !is_plain(*domain, ".-")))
      return fail('"' + printable(piece) + "\" is not a plain mail address");
    addresses.emplace_back(trim(piece));
  }
  if (addresses.size() > kMostAddresses)
    return fail("mail goes to at most " + std::to_string(kMostAddresses) + " addresses");
  return addresses;
}

}  // namespace allot
