// A connection that the site's network policy refused.
#include <re2/re2.h>

#include "advice/doctor/examination.h"
#include "advice/hosts/network.h"
#include "advice/prose.h"
#include "model/hosts/rules.h"

namespace allot::advice {
namespace {

constexpr std::size_t kLinesFromEnd = 200;
constexpr std::size_t kLinesOfContext = 2;
constexpr std::size_t kLinesOfAdvice = 20;

// These come from programs that fetch from the web, and often name no peer.
bool is_refused_download(std::string_view line) {
  static const RE2 download{R"((new connection:|urlopen error) \[Errno 111\]|CondaHTTPError: HTTP 000)",
                            RE2::Latin1};
  static const RE2 nearby{R"(localhost|host='[^.']+')", RE2::Latin1};
  return RE2::PartialMatch(line, download) && !RE2::PartialMatch(line, nearby);
}

// The policy answers with a reset. So does a server that is not running, which is why the peer must
// be none of the cluster's.
bool is_refusal_from_outside(std::string_view line, const NetworkPolicy& policy, const Site& site) {
  static const RE2 refusal{R"((?i)connection refused|couldn.t connect to server|ECONNREFUSED)", RE2::Latin1};
  static const RE2 peer{
      R"((?i)(?:connect(?:ing|ion)? to (?:host )?|host=|://|ECONNREFUSED |dial tcp |/dev/tcp/)'?(\w[\w-]*(?:\.[\w-]+)+))",
      RE2::Latin1};
  std::string host;
  if (!RE2::PartialMatch(line, peer, &host)) return is_refused_download(line);
  if (!RE2::PartialMatch(line, refusal) && !is_refused_download(line)) return false;
  const auto address = AddressRange::parse(host);
  if (!address) return named(site.nodes, std::string_view{host}.substr(0, host.find('.'))) == nullptr;
  return !host.starts_with("127.") && !host.starts_with("0.") &&
         std::ranges::none_of(policy.cluster,
                              [&](const AddressRange& each) { return each.contains(*address); });
}

// The last that the job does not seem to have got over.
std::optional<std::size_t> find_refusal(const Examination& exam, const NetworkPolicy& policy) {
  const std::size_t size = exam.transcript.size();
  for (std::size_t place = size; place-- > size - std::min(size, kLinesFromEnd);) {
    if (!is_refusal_from_outside(exam.transcript[place], policy, exam.surroundings.site)) continue;
    // pip and conda go on with pages of advice.
    if (exam.has_failed() && is_refused_download(exam.transcript[place]) && size - place <= kLinesOfAdvice)
      return place;
    const std::size_t work = work_after(exam, place);
    return work <= (exam.has_failed() ? kLinesOfContext : 0) ? std::optional{place} : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

void examine_network(Examination& exam) {
  const HostRules& rules = host_rules_of(exam.surroundings.site);
  const Job* job = exam.job();
  const bool was_free = job != nullptr && (rules.rehearsed || job->user() < rules.first_user ||
                                           exam.surroundings.site.is_administrator(job->user()));
  if (!rules.network || was_free) return;
  const Instant now = exam.surroundings.now;
  const Instant end = job != nullptr && job->outcome ? job->outcome->time : now;
  Lead* lead = exam.lead("no-network");
  const auto place =
      lead != nullptr ? std::optional{lead->places.front()} : find_refusal(exam, *rules.network);
  if (!place || (lead != nullptr && lead->finding.of_site)) return;
  const Destination* destination = destination_in(exam.transcript[*place], *rules.network, end);
  if (lead == nullptr) {
    lead = &exam.add_known("no-network", Basis::log);
    lead->places = {*place};
    lead->finding.quotes.push_back(exam.transcript.quote(*place));
  }
  Finding& finding = lead->finding;
  finding.cause =
      "The job could not connect to a host outside the cluster, and this site limits where jobs may.";
  finding.facts.push_back(sentence(reach_text(*rules.network, end)));
  finding.remedy =
      "If it is not among those, download what the job needs beforehand on a login or transfer node, or ask "
      "the administrators for an exception. If it is, that server may be down.";
  if (destination == nullptr || destination->is_open_at(end)) return;
  finding.facts.push_back(sentence(lapse_text(*destination, now)));
  finding.remedy = "Ask the administrators to renew that exception.";
}

}  // namespace allot::advice
