#include "slurm/read/cells.h"

#include <sys/wait.h>

#include <array>
#include <cmath>

#include "base/text/hostlist.h"
#include "base/text/printed.h"
#include "base/text/strings.h"
#include "model/job/request.h"

namespace allot::slurm {
namespace {

constexpr double kMostAmount = 1e18;

std::uint32_t narrowed(std::uint64_t count) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, INT32_MAX));
}

}  // namespace

std::string_view Cell::word() const {
  constexpr auto kNothings = std::to_array<std::string_view>(
      {"(null)", "N/A", "n/a", "None", "NONE", "Unknown", "None assigned", "*"});
  return std::ranges::find(kNothings, text) == kNothings.end() ? text : "";
}

void Values::reject(Cell cell) {
  if (verdict_) verdict_ = unreadable(command_, "a value of " + std::string(cell.name), cell.text);
}

template <class Value>
Value Values::checked(Cell cell, std::optional<Value> value) {
  if (!value) reject(cell);
  return std::move(value).value_or(Value{});
}

std::uint32_t Values::required_count(Cell cell) { return checked(cell, parse_u32(cell.text)); }

std::optional<std::uint32_t> Values::count(Cell cell) {
  const std::uint32_t found = narrowed(amount(cell));
  return found > 0 ? std::optional{found} : std::nullopt;
}

std::uint64_t Values::amount(Cell cell, char unit) {
  if (cell.word().empty()) return 0;
  return static_cast<std::uint64_t>(
      std::ceil(std::min(checked(cell, parse_printed_amount(cell.text, unit)), kMostAmount)));
}

double Values::real(Cell cell) {
  return cell.word().empty() ? 0 : checked(cell, parse_printed_amount(cell.text));
}

std::optional<Instant> Values::instant(Cell cell) {
  if (cell.word().empty()) return std::nullopt;
  const Seconds since_1970{checked(cell, parse_u64(cell.text))};
  if (since_1970 <= Seconds{0} || since_1970 > kLongestDuration * 2) return std::nullopt;
  return Instant{since_1970};
}

Millis Values::duration(Cell cell) {
  if (cell.word().empty() || cell.text == "INVALID") return Millis{0};
  return std::min<Millis>(checked(cell, parse_printed_duration(cell.text, Minutes{1})), kLongestDuration);
}

std::optional<Minutes> Values::time_limit(Cell cell) {
  if (cell.text == "UNLIMITED" || cell.text == "NOT_SET" || cell.text == "Partition_Limit")
    return std::nullopt;
  const auto limit = std::chrono::ceil<Minutes>(duration(cell));
  return limit > Minutes{0} ? std::optional{limit} : std::nullopt;
}

std::vector<std::string> Values::hosts(Cell cell) {
  if (cell.word().empty()) return {};
  auto names = expand_hostlist(cell.text);
  if (!names) reject(cell);
  return std::move(names).value_or(std::vector<std::string>{});
}

Totals Values::totals(Cell cell) {
  const auto of = [&](std::string_view name, char unit = 0) {
    return amount({cell.name, in_tres(cell.text, name)}, unit);
  };
  if (!cell.word().empty() && cell.text.find('=') == std::string_view::npos) reject(cell);
  Totals sum{.nodes = narrowed(of("node")),
             .cpus = narrowed(of("cpu")),
             .memory_mib = of("mem", 'M'),
             .gpus = narrowed(of("gres/gpu"))};
  if (sum.cpus > 0) sum.billing = of("billing");  // Slurm leaves out a billing of 0
  // A site may count GPUs only by their models.
  const std::size_t model = sum.gpus == 0 ? cell.text.find("gres/gpu:") : std::string_view::npos;
  if (model != std::string_view::npos) sum.gpus = narrowed(of(cut(cell.text.substr(model), '=').first));
  return sum;
}

ExitStatus Values::exit(Cell cell) {
  if (cell.word().empty()) return {};
  const auto [first, second] = cut(cell.text, ':');
  const auto number = static_cast<int>(checked(cell, parse_u32(first)) & 0xffff);
  if (!second) return {WEXITSTATUS(number), WIFSIGNALED(number) ? WTERMSIG(number) : 0};
  const auto signal = static_cast<int>(checked(cell, parse_u32(*second)) & 0x7f);
  return signal != 0 ? ExitStatus{.signal = signal} : ExitStatus{.code = number & 0xff};
}

IndexSet first_indexes(std::uint64_t count) {
  return count == 0 ? IndexSet{} : IndexSet::range(0, narrowed(count) - 1);
}

Placement spread(const Totals& totals, const std::vector<std::string>& nodes) {
  Placement placement;
  placement.reserve(nodes.size());
  for (const std::string& node : nodes) {
    const auto part = [&](std::uint64_t all) {
      return (all / nodes.size()) + (placement.size() < all % nodes.size() ? 1 : 0);
    };
    placement.push_back({node, std::max(1U, narrowed(part(totals.tasks))), first_indexes(part(totals.cpus)),
                         part(totals.memory_mib), first_indexes(part(totals.gpus))});
  }
  return placement;
}

}  // namespace allot::slurm
