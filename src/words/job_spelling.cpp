#include "words/job_spelling.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/among.h"
#include "base/text/strings.h"
#include "model/limits.h"

namespace allot {
namespace {

// Bounds the work for a list of ranges that overlap many times.
constexpr std::uint64_t kMaxListedIndexes = 4 * std::uint64_t{limits::kArrayIndex};

// "7", "1-9" or "1-9:2".
Result<IndexSet::Run> parse_index_run(std::string_view text) {
  const auto [range, step_text] = cut(trim(text), ':');
  const auto [first_text, last_text] = cut(range, '-');
  const auto first = parse_u64(trim(first_text));
  const auto last = last_text ? parse_u64(trim(*last_text)) : first;
  const auto step = step_text ? parse_u32(trim(*step_text)) : 1;
  if (!first || !last || !step || (step_text && !last_text)) {
    return fail(fmt::format("\"{}\" is not an index or a range such as 1-10 or 0-15:4", printable(text)));
  }
  if (*first > *last)
    return fail(fmt::format("the range {0}-{1} runs backwards; write {1}-{0}", *first, *last));
  if (*step == 0) return fail("the step of a range must be at least 1");
  if (*last > limits::kArrayIndex) {
    return fail(fmt::format("the highest array index is {}, and {} is above it", limits::kArrayIndex, *last));
  }
  return IndexSet::Run{static_cast<std::uint32_t>(*first), static_cast<std::uint32_t>(*last), *step};
}

Result<IndexSet> union_of(const std::vector<IndexSet::Run>& runs) {
  if (runs.size() == 1) return IndexSet::range(runs[0].first, runs[0].last, runs[0].step);
  std::vector<std::uint32_t> values;
  for (const auto& run : runs) {
    if (values.size() + run.size() > kMaxListedIndexes) return fail("the ranges repeat too many indexes");
    for (std::uint64_t value = run.first; value <= run.last; value += run.step) {
      values.push_back(static_cast<std::uint32_t>(value));
    }
  }
  return IndexSet::of(std::move(values));
}

struct MailType {
  std::string_view name;
  bool in_all = false;
};
constexpr auto kMailTypes = std::to_array<MailType>({
    {"ARRAY_TASKS"},
    {"INVALID_DEPEND", true},
    {"BEGIN", true},
    {"END", true},
    {"FAIL", true},
    {"REQUEUE", true},
    {"STAGE_OUT", true},
    {"TIME_LIMIT_50"},
    {"TIME_LIMIT_80"},
    {"TIME_LIMIT_90"},
    {"TIME_LIMIT"},
});

}  // namespace

Result<JobSelector> parse_job_selector(std::string_view text) {
  const auto not_an_id = [&] { return fail(fmt::format("\"{}\" is not a job id", printable(text))); };
  const auto [id_text, tasks_text] = cut(text, '_');
  const auto id = parse_u32(id_text);
  if (!id || *id == 0) return not_an_id();
  JobSelector selector{.job = JobId{*id}};
  if (!tasks_text || *tasks_text == "*") return selector;
  const bool bracketed = tasks_text->starts_with('[') && tasks_text->ends_with(']');
  if (!bracketed && tasks_text->find_first_not_of("0123456789-") != std::string_view::npos)
    return not_an_id();
  auto array = parse_array_spec(*tasks_text);
  if (!array) return fail(fmt::format("{}: {}", not_an_id().value().message, array.error().message));
  selector.tasks = std::move(array->tasks);
  return selector;
}

Result<ArrayRequest> parse_array_spec(std::string_view text) {
  std::string bare(text);
  std::erase_if(bare, [](char c) { return c == '[' || c == ']'; });
  ArrayRequest array;
  std::vector<IndexSet::Run> runs;
  for (const auto piece : split(bare, ',')) {
    const auto [run_text, throttle_text] = cut(piece, '%');
    const auto run = parse_index_run(run_text);
    ALLOT_TRY(run);
    runs.push_back(*run);
    if (!throttle_text || throttle_text->empty()) continue;
    const auto throttle = parse_u32(trim(*throttle_text));
    if (!throttle) return fail(fmt::format("\"%{}\" is not a number of tasks", printable(*throttle_text)));
    array.throttle = *throttle;
  }
  if (runs.empty()) return fail("no array index is given");
  auto tasks = union_of(runs);
  ALLOT_TRY(tasks);
  array.tasks = std::move(*tasks);
  return array;
}

std::optional<std::uint32_t> parse_count(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  std::uint64_t unit = 1;
  if (text.ends_with('k') || text.ends_with('K')) unit = 1 << 10;
  if (text.ends_with('m') || text.ends_with('M')) unit = 1 << 20;
  const auto count = parse_u32(text.substr(0, text.size() - (unit > 1 ? 1 : 0)));
  if (!count || *count * unit > std::numeric_limits<std::int32_t>::max()) return std::nullopt;
  return static_cast<std::uint32_t>(*count * unit);
}

Result<NodeCount> parse_node_count(std::string_view text) {
  const auto [min_text, max_text] = cut(text, '-');
  const auto min = parse_count(trim(min_text));
  const auto max = max_text ? parse_count(trim(*max_text)) : min;
  if (!min || !max || *max == 0)
    return fail(fmt::format("\"{}\" is not a valid node count", printable(text)));
  if (*max < *min) {
    return fail(fmt::format("Maximum node count {} is less than minimum node count {}", *max, *min));
  }
  return NodeCount{std::max(*min, 1U), *max};
}

Result<GpuRequest> parse_gpus(std::string_view text, GpuRequest::Per per) {
  const auto [first, second] = cut(text, ':');
  if (const auto count = parse_count(second.value_or(first))) {
    return GpuRequest{per, *count, std::string(second ? first : "")};
  }
  if (second || text.empty() || text.find_first_of(",=-$ ") == 0) {
    return fail(fmt::format("\"{}\" is not a number of GPUs; write 2, or MODEL:2", text));
  }
  return GpuRequest{per, 1, std::string(text)};
}

Result<GpuRequest> parse_gres(std::string_view text) {
  GpuRequest gpus;
  for (std::string_view item : split(text, ',')) {
    if (item.starts_with("gres:") || item.starts_with("gres/")) item.remove_prefix(5);
    if (equals_ignoring_case(item, "none") || item.ends_with(":0")) continue;
    const auto [name, amount] = cut(item, ':');
    if (name != "gpu") {
      return fail(fmt::format("there is no generic resource \"{}\"; write gpu:N or gpu:MODEL:N", name));
    }
    if (gpus.count > 0) return fail("a job can have GPUs of only one model");
    const auto parsed = parse_gpus(amount.value_or("1"), GpuRequest::Per::node);
    ALLOT_TRY(parsed);
    gpus = *parsed;
  }
  return gpus;
}

Result<std::string> parse_mail_types(std::string_view text) {
  const std::string upper = to_upper(text);
  const auto words = split(upper, ',');
  const auto has = [&](std::string_view word) { return is_among(word, words); };
  if (has("NONE")) return "";
  std::vector<std::string> types;
  for (const auto& type : kMailTypes) {
    if (has(type.name) || (type.in_all && has("ALL"))) types.emplace_back(type.name);
  }
  if (types.empty()) {
    return fail(
        fmt::format("\"{}\" is not a mail type; write BEGIN, END, FAIL, REQUEUE, TIME_LIMIT, ALL or NONE",
                    printable(text)));
  }
  return join(types, ",");
}

}  // namespace allot
