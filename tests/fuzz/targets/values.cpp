// The small languages of options: host lists, index sets, times, sizes, jobs and constraints.
#include "base/address_range.h"
#include "base/check.h"
#include "base/text/hostlist.h"
#include "base/text/printed.h"
#include "base/text/signals.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "core/fit/constraint.h"
#include "model/limits.h"
#include "target.h"
#include "words/job_spelling.h"

namespace allot::fuzz {
namespace {

// Larger results are not spelt out, which would leave little time for other inputs.
constexpr std::size_t kMostCompared = 300;

bool host_lists(std::string_view input) {
  auto names = expand_hostlist(input);
  if (!names) return false;
  ALLOT_CHECK(names->size() <= kMaxHostlistSize);
  names->resize(std::min(names->size(), kMostCompared));
  ALLOT_CHECK(expand_hostlist(compress_hostlist(*names)).value() == *names);
  std::ranges::sort(*names, host_before);
  for (const std::string& name : *names)
    ALLOT_CHECK(!host_before(name, names->front()) && !host_before(names->back(), name));
  return true;
}

bool index_sets(std::string_view input) {
  const auto [first, second] = cut(input, ' ');
  const auto one = parse_array_spec(first);
  const auto other = parse_array_spec(second.value_or("0"));
  if (!one || !other) return false;
  const IndexSet& all = one->tasks;
  const IndexSet shared = all.intersection(other->tasks);
  const IndexSet rest = all.without(other->tasks);
  ALLOT_CHECK(all.valid() && shared.valid() && rest.valid() && all.back() <= limits::kArrayIndex);
  ALLOT_CHECK(shared.size() + rest.size() == all.size());
  if (all.size() > kMostCompared) return true;
  ALLOT_CHECK(parse_array_spec(all.to_string()).value().tasks == all && IndexSet::of(all.values()) == all);
  for (const std::uint32_t value : all.values())
    ALLOT_CHECK((other->tasks.contains(value) ? shared : rest).contains(value));
  return true;
}

bool read_times(std::string_view text) {
  const auto limit = parse_time_limit(text);
  if (limit && *limit) {
    ALLOT_CHECK(is_time_limit(*limit) && parse_time_limit(format_duration(**limit)).value() == *limit);
    ALLOT_CHECK(parse_printed_duration(format_short_duration(**limit), Seconds{1}) == **limit);
  }
  const auto instant = parse_instant(text, kNow, text.size() % 2 == 0 ? Lean::future : Lean::past);
  if (instant) ALLOT_CHECK(!format_instant(*instant).empty());
  const auto printed = parse_printed_duration(text, Minutes{1});
  ALLOT_CHECK(printed.value_or(Millis{0}) >= Millis{0});
  return limit || instant || printed;
}

bool read_sizes(std::string_view text) {
  const auto mib = parse_size_mib(text);
  if (mib) ALLOT_CHECK(parse_size_mib(format_size_exact(*mib)).value() == *mib && !format_size(*mib).empty());
  const auto amount = parse_printed_amount(text, 'M');
  ALLOT_CHECK(amount.value_or(0) >= 0);
  return mib || amount;
}

bool times_and_sizes(std::string_view input) {
  const bool is_time = read_times(input);
  return read_sizes(input) || is_time;
}

bool spellings(std::string_view input) {
  const auto dependency = parse_dependency(input);
  if (dependency) {
    const std::string shown = format_dependency(*dependency);
    ALLOT_CHECK(format_dependency(parse_dependency(shown).value()) == shown);
  }
  if (const auto selector = parse_job_selector(input); selector && selector->tasks)
    ALLOT_CHECK(selector->tasks->valid());
  if (const auto nodes = parse_node_count(input)) ALLOT_CHECK(nodes->min <= nodes->max);
  if (const auto types = parse_mail_types(input); types && !types->empty())
    ALLOT_CHECK(parse_mail_types(*types).value() == *types);
  if (const auto range = AddressRange::parse(input))
    ALLOT_CHECK(range->valid() && AddressRange::parse(range->text()).value() == *range);
  std::ignore = std::tuple{parse_gpus(input, GpuRequest::Per::job), parse_gres(input), parse_signal(input)};
  return dependency.has_value();
}

// The language has no negation, so a node with every feature passes.
bool constraints(std::string_view input) {
  const auto constraint = core::parse_constraint(input);
  if (!constraint) return false;
  const core::Constraint twice = core::both(*constraint, *constraint);
  ALLOT_CHECK(twice.each_node.passes(constraint->features));
  for (const auto* tests : {&constraint->alternatives, &constraint->counted}) {
    for (const core::FeatureTest& test : *tests) ALLOT_CHECK(test.passes(constraint->features));
  }
  ALLOT_CHECK(constraint->counted_nodes() >= constraint->counted.size());
  return true;
}

}  // namespace

Targets value_targets() {
  return {{"host_lists", host_lists},
          {"index_sets", index_sets},
          {"times_and_sizes", times_and_sizes},
          {"spellings", spellings},
          {"constraints", constraints}};
}

}  // namespace allot::fuzz
