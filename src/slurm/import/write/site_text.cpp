#include "slurm/import/write/site_text.h"

#include <algorithm>
#include <map>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "slurm/import/write/layout.h"
#include "slurm/import/write/report.h"

namespace allot::slurm {
namespace {

using Kind = Subject::Kind;

constexpr int kMostRounds = 25;  // a check shows 200 errors

class Origins {
 public:
  explicit Origins(const Records& records) : fallback_(records.conf.origin) {
    for (const auto& [kind, list] : {std::pair{Kind::partition, &records.partitions},
                                     {Kind::qos, &records.qos},
                                     {Kind::network_switch, &records.switches},
                                     {Kind::reservation, &records.reservations}}) {
      for (const Record& record : *list) known_.try_emplace({kind, record.name}, &record.origin);
    }
    for (const Record& record : records.nodes)
      known_.try_emplace({Kind::nodes, first_node(record.name)}, &record.origin);
    for (const Association& each : records.associations)
      known_.try_emplace({Kind::account, each.account}, &each.record.origin);
  }

  [[nodiscard]] const Origin& of(const Subject& subject) const {
    const auto found =
        known_.find({subject.kind, subject.kind == Kind::nodes ? first_node(subject.name) : subject.name});
    return found != known_.end() ? *found->second : fallback_;
  }

 private:
  static std::string first_node(const std::string& list) {
    const auto names = expand_hostlist(list);
    return names && !names->empty() ? names->front() : "";
  }

  Origin fallback_;
  std::map<std::pair<Kind, std::string>, const Origin*> known_;
};

tl::unexpected<Error> unusable(const std::vector<site::Finding>& findings,
                               const std::vector<Omission>& dropped) {
  const auto error = std::ranges::find(findings, site::Finding::Severity::error, &site::Finding::severity);
  std::string message =
      "no site file can be made of this: " + error->message + (error->fix.empty() ? "" : "; " + error->fix);
  if (!dropped.empty())
    message += ". " + dropped[0].setting.origin.text() + ": " + dropped[0].what() + ": " + dropped[0].why;
  return fail(std::move(message));
}

// One thing's going may leave another wrong, so it checks again until nothing is.
Result<std::vector<Omission>> drop_what_is_refused(std::vector<Section>& sections, const Records& records) {
  std::vector<Omission> dropped;
  std::optional<Origins> origins;
  for (int round = 1;; ++round) {
    Document document{sections};
    const site::Reading reading = site::read_site(document.text());
    if (reading.site) return dropped;
    if (!origins) origins.emplace(records);
    const std::size_t before = dropped.size();
    for (const site::Finding& finding : reading.findings) {
      auto omission =
          finding.severity == site::Finding::Severity::error ? document.drop(finding) : std::nullopt;
      if (!omission) continue;
      omission->setting.origin = origins->of(omission->subject);
      dropped.push_back(std::move(*omission));
    }
    const auto is_left = [&](Kind kind) {
      return std::ranges::any_of(
          sections, [&](const Section& each) { return each.subject.kind == kind && !each.body.is_dropped; });
    };
    if (dropped.size() == before || round == kMostRounds || !is_left(Kind::nodes) ||
        !is_left(Kind::partition))
      return unusable(reading.findings, dropped);
  }
}

// In ASCII, since Slurm's files need not be UTF-8, as a site file must.
std::string as_comments(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += "# " + printable(line) + '\n';
  std::ranges::replace_if(text, [](char c) { return static_cast<unsigned char>(c) > 0x7f; }, '?');
  return text;
}

}  // namespace

Result<> write_site_text(const Site& site, const Records& records, Imported& imported) {
  std::vector<Section> sections = lay_out(site);
  const auto dropped = drop_what_is_refused(sections, records);
  ALLOT_TRY(dropped);
  gather_partition_defaults(sections);
  imported.omissions.insert(imported.omissions.end(), dropped->begin(), dropped->end());
  std::ranges::stable_sort(imported.omissions, {}, [](const Omission& each) {
    return std::tie(each.setting.origin.source, each.setting.origin.line);
  });
  std::vector<std::string> notes = imported.unread;
  std::ranges::move(report_lines(imported.omissions), std::back_inserter(notes));
  imported.text = as_comments({"Made by `allot import slurm`."}) + Document{sections}.text();
  if (!notes.empty()) imported.text += '\n' + as_comments(notes);
  site::Reading reading = site::read_site(imported.text);
  if (!reading.site) return unusable(reading.findings, {});
  imported.warnings = std::move(reading.findings);
  return {};
}

}  // namespace allot::slurm
