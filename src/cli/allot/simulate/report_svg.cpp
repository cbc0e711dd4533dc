// Two charts over the time of the trace, with a line for each replay.
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/text/times.h"
#include "cli/allot/simulate/report.h"

namespace allot::cli {
namespace {

constexpr std::size_t kPeriods = 100;
constexpr int kWidth = 900;
constexpr int kLeft = 60;
constexpr int kChartWidth = 800;
constexpr int kChartHeight = 200;
constexpr int kChartPitch = 270;
constexpr int kLineHeight = 20;
constexpr int kGridLines = 4;
// Okabe and Ito's, which colour-blind readers can tell apart.
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};

using Points = std::vector<std::optional<double>>;

// Bytes beyond ASCII need not be UTF-8, and one that is not would spoil the whole file.
std::string escaped(std::string_view words) {
  std::string out;
  for (const char each : words) {
    const bool is_markup = each == '<' || each == '>' || each == '&';
    const auto byte = static_cast<unsigned char>(each);
    out +=
        is_markup ? fmt::format("&#{};", int{byte}) : std::string(1, byte < ' ' || byte > '~' ? '?' : each);
  }
  return out;
}

std::string text(int x, int y, std::string_view words, std::string_view attributes = "") {
  return fmt::format("<text x='{}' y='{}' {}>{}</text>\n", x, y, attributes, escaped(words));
}

std::string stroke(std::size_t place, std::string_view path) {
  return fmt::format(
      "<path d='{}' fill='none' stroke='{}' stroke-width='1.6' stroke-linecap='round' "
      "stroke-linejoin='round' stroke-dasharray='{}'/>\n",
      path, kColours.at(place % kColours.size()), place < kColours.size() ? "none" : "5 4");
}

// The least of 1, 2, 5, 10, 20 and so on that is at least `value`.
double round_up(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value)));
  for (const double step : {1, 2, 5}) {
    if (step * decade >= value) return step * decade;
  }
  return 10 * decade;
}

struct Chart {
  std::string title;
  int top = 0;
  double unit = 1;  // of the axis, in the points' own
  double most = 1;  // likewise, at the top
  Window window;

  [[nodiscard]] std::string frame() const {
    std::string svg = text(kLeft, top - 14, title, "font-weight='bold'");
    const bool is_long = window.end - window.start > std::chrono::days{7};
    for (int line = 0; line <= kGridLines; ++line) {
      const int y = top + kChartHeight - (line * kChartHeight / kGridLines);
      svg += fmt::format("<path d='M{} {}h{}' stroke='#ddd'/>\n", kLeft, y, kChartWidth);
      svg +=
          text(kLeft - 8, y + 4, fmt::format("{:g}", most / unit * line / kGridLines), "text-anchor='end'");
      const std::string time =
          format_instant(window.start + ((window.end - window.start) * line / kGridLines));
      const char* side = line == 0 ? "start" : "middle";
      svg += text(kLeft + (line * kChartWidth / kGridLines), top + kChartHeight + kLineHeight,
                  is_long ? time.substr(0, 10) : time,
                  fmt::format("text-anchor='{}'", line == kGridLines ? "end" : side));
    }
    return svg;
  }

  [[nodiscard]] std::string line(std::size_t place, const Points& points) const {
    std::string path;
    for (std::size_t period = 0; period < points.size(); ++period) {
      if (!points[period]) continue;
      const bool goes_on = period > 0 && points[period - 1];
      path += fmt::format("{}{:.1f} {:.1f}{}", goes_on ? 'L' : 'M',
                          kLeft + (kChartWidth * (static_cast<double>(period) + 0.5) / kPeriods),
                          top + (kChartHeight * (1 - (*points[period] / most))), goes_on ? "" : "h0");
    }
    return stroke(place, path);
  }
};

Chart chart_of_waits(const std::vector<sim::Course>& courses, int top, Window window) {
  double longest = 1;
  for (const sim::Course& course : courses) {
    for (const auto& wait : course.mean_wait_s) longest = std::max(longest, wait.value_or(0));
  }
  const bool in_hours = longest > 7200;
  const double unit = in_hours ? 3600 : 60;
  return {fmt::format("Mean wait in {}, by time of submission", in_hours ? "hours" : "minutes"), top, unit,
          unit * kGridLines * round_up(longest / unit / kGridLines), window};
}

}  // namespace

std::string simulation_svg(const sim::Trace& trace, const std::vector<Replayed>& all) {
  Window window{trace.jobs.front().submitted, trace.jobs.front().submitted + Seconds{1}};
  for (const Replayed& each : all) {
    for (const sim::Fate& fate : each.replay.fates) window.end = std::max(window.end, fate.end);
  }
  std::vector<sim::Course> courses;
  courses.reserve(all.size());
  for (const Replayed& each : all)
    courses.push_back(sim::course_of(each.replay, each.scenario.processors(), window, kPeriods));
  const Chart waits = chart_of_waits(courses, kLineHeight * (static_cast<int>(all.size()) + 3), window);
  const Chart use{"CPUs in use, per cent", waits.top + kChartPitch, 0.01, 1, window};
  const int height = use.top + kChartPitch;
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='13' fill='#222'>\n<title>Waits and use over time</title>\n"
      "<rect width='100%' height='100%' fill='white'/>\n",
      kWidth, height);
  svg += waits.frame() + use.frame();
  for (std::size_t place = 0; place < all.size(); ++place) {
    const int y = kLineHeight * (static_cast<int>(place) + 1);
    svg += stroke(place, fmt::format("M{} {}h24", kLeft, y)) + text(kLeft + 32, y + 4, all[place].label);
    svg += waits.line(place, courses[place].mean_wait_s) + use.line(place, courses[place].use);
  }
  if (!trace.credit.empty())
    svg += text(kLeft, height - kLineHeight, "The log is thanks to " + trace.credit + ".");
  return svg + "</svg>\n";
}

}  // namespace allot::cli
