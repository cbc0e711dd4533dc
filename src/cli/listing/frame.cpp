#include "cli/listing/frame.h"

#include <array>
#include <cstdio>
#include <ctime>
#include <thread>

#include "base/text/strings.h"
#include "cli/common/console.h"
#include "cli/common/filters.h"

namespace allot::cli {
namespace {

OptionAction stores_interval(std::optional<Seconds>& interval) {
  return [&interval](std::string_view text) -> Result<> {
    const auto seconds = parse_u32(text);
    if (!seconds || *seconds == 0)
      return fail("--iterate=" + printable(text) + " is not a positive number of seconds");
    interval = Seconds{*seconds};
    return {};
  };
}

std::string date_line(Instant now) {
  const std::time_t time = unix_seconds(now);
  std::tm calendar{};
  ::localtime_r(&time, &calendar);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%a %b %d %H:%M:%S %Y\n", &calendar)};
}

}  // namespace

std::vector<Option> with_frame_options(std::vector<Option> own, Frame& frame) {
  constexpr std::string_view kAdvice = "choose the fields with --format or --Format";
  const std::vector<Option> common{
      {'o', "format", takes("FORMAT"), "columns by letter: %[[.]WIDTH]LETTER, and any text",
       stores(frame.letters)},
      {'O', "Format", takes("FIELDS", Offer::fields), "columns by name: NAME[:[.][WIDTH][SUFFIX]],...",
       stores(frame.words)},
      {'l', "long", flag(), "show more columns", sets(frame.long_form)},
      {'h', "noheader", flag(), "leave out the header", sets(frame.no_header)},
      {'i', "iterate", takes("SECONDS"), "repeat at this interval", stores_interval(frame.interval)},
      {'M', "clusters", takes("NAMES"), "this cluster's name, or all", stores(frame.clusters),
       "SLURM_CLUSTERS"},
      {'a', "all", flag(), "", is_always_so()},  // no partition is hidden
      {0, "hide", flag(), "", is_always_so()},
      {0, "local", flag(), "", is_always_so()},  // no cluster is in a federation
      {0, "federation", flag(), "", is_always_so()},
      {'v', "verbose", flag(), "", has_no_effect("--verbose")},
      {0, "yaml", may_take("PARSER"), "", not_supported("--yaml", kAdvice)},
  };
  own.insert(own.end(), common.begin(), common.end());
  return own;
}

bool check_frame(const Frame& frame) {
  if (!frame.long_form || !frame.letters) return true;
  print_note(
      "fatal: Options -o(--format) and -l(--long) are mutually exclusive. Please remove one and retry.");
  return false;
}

bool begin_listing(const Frame& frame, std::string_view cluster, Instant now) {
  if (frame.clusters && !check_clusters(*frame.clusters, cluster)) return false;
  if (frame.no_header) return true;
  if (frame.long_form || frame.interval) print(date_line(now));
  if (frame.clusters) print("CLUSTER: " + std::string(cluster) + '\n');
  return true;
}

int repeat_listing(const Frame& frame, const std::function<int()>& list) {
  for (;;) {
    const int status = list();
    if (status != 0 || !frame.interval) return status;
    print("\n");
    if (std::fflush(stdout) != 0) return 1;
    std::this_thread::sleep_for(*frame.interval);
  }
}

}  // namespace allot::cli
