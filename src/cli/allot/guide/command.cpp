#include "cli/allot/guide/command.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

#include "base/os/fd.h"
#include "base/text/strings.h"
#include "cli/allot/answers/page.h"
#include "cli/allot/answers/source/slurm_cluster.h"
#include "cli/allot/guide/json.h"
#include "cli/common/console.h"
#include "core/policy/completion.h"
#include "guide/render/render.h"
#include "site/site_file.h"

namespace allot::cli {
namespace {

using Format = GuideOrder::Format;

struct Subject {
  Site site;
  guide::Scheduler scheduler;
  std::vector<std::string> gaps;  // they may name users, and so are for the caller and not for the guide
};

Result<Subject> read_file_of(const std::string& path) {
  site::Reading reading = site::read_site_file(path);
  if (reading.site) return Subject{core::site_of({std::move(*reading.site)}, {})};
  print_bare_error(trim(site::describe(path, reading.findings)));
  return fail("no guide was written, since the site file cannot be used");
}

Result<Subject> ask_slurm() {
  auto live = answers::read_site(std::nullopt);
  ALLOT_TRY(live);
  const slurm::Traits& traits = live->traits;
  std::vector<std::string> gaps = answers::gaps_in(*live, nullptr);
  return Subject{std::move(live->site),
                 {.engine = advice::Engine::slurm,
                  .counts_memory = traits.schedules_memory,
                  .requires_account = traits.enforces_accounts,
                  .bills_the_most = traits.bills_the_most,
                  .backfills = traits.backfills,
                  .has_further_rules = !traits.unmodelled.empty()},
                 std::move(gaps)};
}

Result<Subject> subject_of(const GuideOrder& order) {
  if (!order.site_file.empty()) return read_file_of(order.site_file);
  const auto source = answers::open_source(order.wants_slurm);
  auto subject = source->engine() == advice::Engine::slurm
                     ? ask_slurm()
                     : source->whole_site().map([](Site site) { return Subject{std::move(site)}; });
  if (!subject) subject.error().message += ". `allot guide --site FILE` needs no cluster";
  return subject;
}

Format format_of(const GuideOrder& order) {
  if (order.format) return *order.format;
  const std::string name = to_lower(order.out);
  if (name.ends_with(".html") || name.ends_with(".htm")) return Format::html;
  return name.ends_with(".md") || name.ends_with(".markdown") ? Format::markdown : Format::text;
}

Result<std::string> text_of(const guide::Guide& made, const GuideOrder& order, Style style) {
  if (order.only_script && made.script.empty())
    return fail("this site would accept no job of an ordinary user, so there is no script to write");
  if (order.only_script) return made.script;
  switch (format_of(order)) {
    case Format::markdown: return guide::as_markdown(made.document);
    case Format::html: return guide::as_html(made.document);
    case Format::text: break;
  }
  const Look look = order.out.empty() && style == Style::text ? look_of_stdout() : Look{};
  guide::Terminal terminal{.colour = look.colour};
  if (look.width > 0) terminal.columns = look.width;
  return guide::as_text(made.document, terminal);
}

bool is_same_file(const std::string& one, const std::string& other) {
  struct stat a{};
  struct stat b{};
  return ::stat(one.c_str(), &a) == 0 && ::stat(other.c_str(), &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

Result<> save(const std::string& text, const GuideOrder& order, const std::string& site_file) {
  const std::string shown = printable(order.out);
  if (is_same_file(order.out, site_file)) return fail(shown + " is the site file; give --out another name");
  const Fd file{
      ::open(order.out.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (order.overwrite ? O_TRUNC : O_EXCL), 0666)};
  if (!file && errno == EEXIST) return fail(shown + " exists; give --force to replace it");
  if (!file) return fail_errno("cannot write " + shown);
  const auto written = write_all(file.get(), text);
  return written ? written : fail("cannot write " + shown + ": " + written.error().message);
}

}  // namespace

Result<Format> read_guide_format(std::string_view word) {
  if (word == "text") return Format::text;
  if (word == "markdown" || word == "md") return Format::markdown;
  if (word == "html") return Format::html;
  return fail("'" + printable(word) + "' is not a format; give text, markdown or html");
}

Result<int> write_guide(const GuideOrder& order, Style style) {
  auto subject = subject_of(order);
  ALLOT_TRY(subject);
  const std::string site_file = subject->site.file;
  const auto calendar = Calendar::of(subject->site.time_zone);
  if (!calendar)
    return fail("this host does not know the site's time zone, " + printable(subject->site.time_zone) +
                "; install tzdata");
  const bool is_brief = order.only_reference || order.only_script;
  const guide::Guide made =
      guide::guide_to(std::move(subject->site), *calendar, wall_clock(), subject->scheduler,
                      is_brief ? guide::Extent::quick_reference : guide::Extent::whole);
  const auto text = text_of(made, order, style);
  ALLOT_TRY(text);
  if (!order.out.empty()) ALLOT_TRY(save(*text, order, site_file));
  if (style == Style::json) {
    Json json = guide_json(made);
    json["text"] = *text;
    json["file"] = order.out.empty() ? Json() : Json(order.out);
    json["engine"] = subject->scheduler.is_allot() ? "allot" : "slurm";
    json["gaps"] = subject->gaps;
    print(dump(json));
    return 0;
  }
  if (order.out.empty()) print(*text);
  for (const std::string& gap : subject->gaps) print_warning(gap);
  return 0;
}

}  // namespace allot::cli
