#include "sim/read/swf.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "base/result.h"
#include "base/text/strings.h"

namespace allot::sim {
namespace {

constexpr std::size_t kFields = 18;
constexpr std::string_view kBlanks = " \t";

// Each field's place, from 0. A negative value is unknown.
constexpr std::size_t kSubmit = 1;
constexpr std::size_t kRun = 3;
constexpr std::size_t kGot = 4;
constexpr std::size_t kAsked = 7;
constexpr std::size_t kLimit = 8;
constexpr std::size_t kUser = 11;
constexpr std::size_t kGroup = 12;

using Record = std::array<std::int64_t, kFields>;

// Some logs give fractions of a second.
std::optional<std::int64_t> whole_number(std::string_view word) {
  constexpr double kLargest = 1e15;
  double value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (error != std::errc{} || end != word.end() || !(std::abs(value) < kLargest)) return std::nullopt;
  return std::llround(value);
}

Result<Record> parse(std::string_view line) {
  Record record{};
  std::size_t count = 0;
  for (std::size_t at = 0; (at = line.find_first_not_of(kBlanks, at)) != std::string_view::npos; ++count) {
    const std::string_view word = line.substr(at, line.find_first_of(kBlanks, at) - at);
    at += word.size();
    const auto value = whole_number(word);
    if (!value) return fail(fmt::format("field {} is not a number: '{}'", count + 1, word));
    if (count < kFields) record.at(count) = *value;
  }
  if (count != kFields) return fail(fmt::format("it has {} fields, and a job has {}", count, kFields));
  if (std::max({record[kSubmit], record[kRun], record[kLimit]}) > Trace::kLongestTime.count())
    return fail("a time in it is over 100 years");
  return record;
}

std::uint32_t processors(std::int64_t count) {
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(count, 0, INT32_MAX));
}

}  // namespace

void SwfReader::read(std::string_view line, std::uint64_t number) {
  if (line.starts_with(';')) return read_comment(line.substr(1));
  const auto record = parse(cut(line, ';').first);
  if (!record) return trace_.note_bad_line(number, record.error().message);
  const Record& field = *record;
  if (field[kSubmit] < 0) {
    ++trace_.skipped[Skip::no_submit_time];
    return;
  }
  const std::uint32_t cpus = processors(field[kAsked] > 0 ? field[kAsked] : field[kGot]);
  trace_.add({.submitted = origin_ + Seconds{field[kSubmit]},
              .run = Seconds{field[kRun]},
              .limit = Seconds{field[kLimit]},
              .cpus = cpus,
              .most_cpus = processors(field[kGot]),
              .user = trace_.users.add(fmt::format("user{}", field[kUser])),
              .account = trace_.names.add(field[kGroup] < 0 ? "" : fmt::format("group{}", field[kGroup])),
              .resources = trace_.resources.add({.tasks = cpus})});
}

void SwfReader::read_comment(std::string_view comment) {
  const auto [label, rest] = cut(comment, ':');
  const auto is = [name = trim(label)](std::string_view wanted) {
    return equals_ignoring_case(name, wanted);
  };
  const std::string_view text = trim(rest.value_or(""));
  const std::int64_t value = whole_number(text.substr(0, text.find_first_of(kBlanks))).value_or(0);
  if (is("MaxProcs") && value > 0) trace_.processors = processors(value);
  if (is("MaxNodes") && value > 0 && !trace_.processors) trace_.processors = processors(value);
  if (is("UnixStartTime") && value > 0 && value < Trace::kLongestTime.count() && trace_.jobs.empty())
    origin_ = Instant{Seconds{value}};
  if (is("Acknowledge")) trace_.credit = printable(text);
}

}  // namespace allot::sim
