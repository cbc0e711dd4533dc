#include "cli/accounting/usage_fields.h"

#include <array>

#include "base/text/times.h"

namespace allot::cli::accounting {
namespace {

using Row = UsageRow;
using Value = std::string (*)(const Row&);

enum class Statistic : std::uint8_t { average, most, least, total };
enum class Direction : std::uint8_t { in, out };

std::uint32_t task_count(const Row& row) { return std::max(1U, totals(row.step->placement).tasks); }

// An amount that adds up over tasks. Absent where it is not known.
std::optional<std::uint64_t> share_of(std::uint64_t total, const Row& row, Statistic statistic) {
  if (statistic == Statistic::least && task_count(row) > 1) return std::nullopt;
  return statistic == Statistic::average ? total / task_count(row) : total;
}

std::optional<std::uint64_t> memory_bytes(const Row& row, Statistic statistic) {
  const Measurement& measured = *row.measured;
  const std::uint64_t peak = measured.usage.peak_memory_bytes;
  if (statistic == Statistic::most || statistic == Statistic::least) return share_of(peak, row, statistic);
  if (measured.memory_now_bytes) return share_of(*measured.memory_now_bytes, row, statistic);
  // Of a finished step, only the peak of its fullest node is known.
  if (statistic == Statistic::total)
    return row.step->placement.size() == 1 ? std::optional{peak} : std::nullopt;
  const Share* fullest = share_on(row.step->placement, measured.peak_node);
  return peak / (fullest != nullptr ? std::max(1U, fullest->tasks) : task_count(row));
}

// In whole KiB, since scripts expect a unit at the end.
std::string memory_text(std::optional<std::uint64_t> bytes, const Row& row) {
  const std::uint64_t kib = (bytes.value_or(0) + 1023) / 1024;
  return bytes ? amount_text(static_cast<double>(kib * 1024), Unit::bytes, row.units) : "";
}

template <Statistic kStatistic>
std::string memory(const Row& row) {
  return memory_text(memory_bytes(row, kStatistic), row);
}

// Only the peak of the fullest node is known.
std::string gpu_memory(const Row& row, Statistic statistic) {
  const auto& peak = row.measured->usage.peak_gpu_memory_bytes;
  if (!peak || (statistic != Statistic::most && row.step->placement.size() > 1)) return "";
  return memory_text(share_of(*peak, row, statistic), row);
}

// The mean over the step's life, where one busy GPU is 100.
std::string gpu_percent(const Row& row, Statistic statistic) {
  const auto& busy = row.measured->usage.gpu_busy;
  const Millis life = row.step->end.value_or(wall_clock()) - row.step->start;
  if (!busy || life <= Millis{0}) return "";
  const auto percent = share_of(static_cast<std::uint64_t>((*busy * 100 + life / 2) / life), row, statistic);
  return percent ? std::to_string(*percent) : "";
}

template <Statistic kStatistic>
std::string cpu(const Row& row) {
  const Usage& usage = row.measured->usage;
  const auto total = static_cast<std::uint64_t>((usage.user_cpu + usage.system_cpu) / Seconds{1});
  const auto seconds = share_of(total, row, kStatistic);
  return seconds ? format_duration(Seconds{*seconds}) : "";
}

std::optional<std::uint64_t> disk_bytes(const Row& row, Direction direction, Statistic statistic) {
  const Usage& usage = row.measured->usage;
  return share_of(direction == Direction::in ? usage.read_bytes : usage.written_bytes, row, statistic);
}

template <Direction kDirection, Statistic kStatistic>
std::string exact_disk(const Row& row) {
  const auto bytes = disk_bytes(row, kDirection, kStatistic);
  return bytes ? amount_text(static_cast<double>(*bytes), Unit::bytes, row.units) : "";
}

// sstat counts bytes. sacct counts MiB, and --units leaves less than one alone.
template <Direction kDirection, Statistic kStatistic>
std::string disk(const Row& row) {
  if (row.measured->memory_now_bytes) return exact_disk<kDirection, kStatistic>(row);
  const double mib = static_cast<double>(disk_bytes(row, kDirection, kStatistic).value_or(0)) / (1 << 20);
  return amount_text(mib, Unit::mib, mib < 1 ? UnitChoice{} : row.units);
}

std::string only_task(const Row& row) { return task_count(row) == 1 ? "0" : ""; }

std::string only_node(const Row& row) {
  return row.step->placement.size() == 1 ? row.step->placement.front().node : "";
}

std::string peak_node(const Row& row) {
  return row.measured->peak_node.empty() ? only_node(row) : row.measured->peak_node;
}

// "cpu=00:00:01,energy=0,fs/disk=283996,mem=60132K", without the entries that have no value.
std::string tres_list(std::initializer_list<std::pair<std::string_view, std::string>> entries) {
  std::vector<std::string> words;
  for (const auto& [name, value] : entries) {
    if (!value.empty()) words.push_back(std::string(name) + '=' + value);
  }
  return join(words, ",");
}

template <Statistic kStatistic>
std::string tres_in(const Row& row) {
  return tres_list({{"cpu", cpu<kStatistic>(row)},
                    {"energy", "0"},
                    {"fs/disk", exact_disk<Direction::in, kStatistic>(row)},
                    {"gres/gpumem", gpu_memory(row, kStatistic)},
                    {"gres/gpuutil", gpu_percent(row, kStatistic)},
                    {"mem", memory<kStatistic>(row)}});
}

template <Statistic kStatistic>
std::string tres_out(const Row& row) {
  return tres_list({{"energy", "0"}, {"fs/disk", exact_disk<Direction::out, kStatistic>(row)}});
}

template <Value kPlace, Value kPlaceOfMemory = kPlace>
std::string tres_in_at(const Row& row) {
  return tres_list({{"cpu", kPlace(row)}, {"fs/disk", kPlace(row)}, {"mem", kPlaceOfMemory(row)}});
}

template <Value kPlace>
std::string tres_out_at(const Row& row) {
  return tres_list({{"fs/disk", kPlace(row)}});
}

template <Value kValue>
std::string measured(const Row& row) {
  return row.measured ? kValue(row) : "";
}

std::string not_measured(const Row& /*row*/) { return ""; }
std::string zero(const Row& /*row*/) { return "0"; }
std::string zero_for_step(const Row& row) { return row.step != nullptr ? "0" : ""; }

std::string asked_frequency(const Row& row) {
  return row.step != nullptr && row.step->id == StepId::batch ? "0" : "Unknown";
}

using enum Statistic;
using enum Direction;

constexpr auto kFields = std::to_array<FieldSpec<Row>>({
    {{"AveCPU", 10}, measured<cpu<average>>},
    {{"AveCPUFreq", 10}, zero_for_step},
    {{"AveDiskRead", 14}, measured<disk<in, average>>},
    {{"AveDiskWrite", 14}, measured<disk<out, average>>},
    {{"AvePages", 10}, not_measured},
    {{"AveRSS", 10}, measured<memory<average>>},
    {{"AveVMSize", 10}, not_measured},
    {{"ConsumedEnergy", 14}, zero},
    {{"ConsumedEnergyRaw", 17}, zero},
    {{"MaxDiskRead", 12}, measured<disk<in, most>>},
    {{"MaxDiskReadNode", 15}, measured<only_node>},
    {{"MaxDiskReadTask", 15}, measured<only_task>},
    {{"MaxDiskWrite", 12}, measured<disk<out, most>>},
    {{"MaxDiskWriteNode", 16}, measured<only_node>},
    {{"MaxDiskWriteTask", 16}, measured<only_task>},
    {{"MaxPages", 8}, not_measured},
    {{"MaxPagesNode", 12}, not_measured},
    {{"MaxPagesTask", 14}, not_measured},
    {{"MaxRSS", 10}, measured<memory<most>>},
    {{"MaxRSSNode", 10}, measured<peak_node>},
    {{"MaxRSSTask", 10}, measured<only_task>},
    {{"MaxVMSize", 10}, not_measured},
    {{"MaxVMSizeNode", 14}, not_measured},
    {{"MaxVMSizeTask", 14}, not_measured},
    {{"MinCPU", 10}, measured<cpu<least>>},
    {{"MinCPUNode", 10}, measured<only_node>},
    {{"MinCPUTask", 10}, measured<only_task>},
    {{"NTasks", 8, Overflow::kept},
     [](const Row& row) { return row.step != nullptr ? std::to_string(task_count(row)) : ""; }},
    {{"ReqCPUFreq", 10}, asked_frequency},
    {{"ReqCPUFreqGov", 13}, asked_frequency},
    {{"ReqCPUFreqMax", 13}, asked_frequency},
    {{"ReqCPUFreqMin", 13}, asked_frequency},
    {{"TRESUsageInAve", 14}, measured<tres_in<average>>},
    {{"TRESUsageInMax", 14}, measured<tres_in<most>>},
    {{"TRESUsageInMaxNode", 18}, measured<tres_in_at<only_node, peak_node>>},
    {{"TRESUsageInMaxTask", 18}, measured<tres_in_at<only_task>>},
    {{"TRESUsageInMin", 14}, measured<tres_in<least>>},
    {{"TRESUsageInMinNode", 18}, measured<tres_in_at<only_node>>},
    {{"TRESUsageInMinTask", 18}, measured<tres_in_at<only_task>>},
    {{"TRESUsageInTot", 14}, measured<tres_in<total>>},
    {{"TRESUsageOutAve", 15}, measured<tres_out<average>>},
    {{"TRESUsageOutMax", 15}, measured<tres_out<most>>},
    {{"TRESUsageOutMaxNode", 19}, measured<tres_out_at<only_node>>},
    {{"TRESUsageOutMaxTask", 19}, measured<tres_out_at<only_task>>},
    {{"TRESUsageOutMin", 15}, measured<tres_out<least>>},
    {{"TRESUsageOutMinNode", 19}, measured<tres_out_at<only_node>>},
    {{"TRESUsageOutMinTask", 19}, measured<tres_out_at<only_task>>},
    {{"TRESUsageOutTot", 15}, measured<tres_out<total>>},
});

}  // namespace

std::span<const FieldSpec<UsageRow>> usage_fields() { return kFields; }

}  // namespace allot::cli::accounting
