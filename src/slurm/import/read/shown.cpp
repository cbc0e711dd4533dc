#include "slurm/import/read/shown.h"

#include <algorithm>
#include <functional>
#include <set>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "slurm/ask/table.h"

namespace allot::slurm {
namespace {

constexpr const char* kCommand = "scontrol";

bool is_unset(std::string_view value) { return value.empty() || value == "(null)" || value == "N/A"; }

// One object's lines. The first has its name, and the others are indented.
struct Block {
  std::string_view name;
  std::vector<std::pair<std::string_view, std::string_view>> fields;
  std::uint32_t line = 0;
  bool has_free_text = false;  // which comes last, and may hold newlines
  bool follows_free_text = false;

  [[nodiscard]] std::optional<std::string_view> find(std::string_view key) const {
    for (const auto& [each, value] : fields) {
      if (each == key) return value;
    }
    return std::nullopt;
  }
  [[nodiscard]] bool has_all(std::initializer_list<std::string_view> keys) const {
    return std::ranges::all_of(keys, [&](std::string_view key) { return find(key).has_value(); });
  }
};

void read_fields(std::string_view line, Block& block) {
  for (std::string_view rest = trim(line); !rest.empty() && !block.has_free_text;) {
    const auto [word, more] = cut(rest, ' ');
    const auto [key, value] = cut(word, '=');
    block.has_free_text = key == "Reason" || key == "Comment" || key == "Extra";
    const bool fills_line = key == "OS" || key == "Gres" || key == "AvailableFeatures" ||
                            key == "ActiveFeatures" || key == "NodeAddr" || key == "TRESBillingWeights";
    if (value) block.fields.emplace_back(key, fills_line ? rest.substr(key.size() + 1) : *value);
    rest = fills_line ? "" : more.value_or("");
  }
}

// A reservation's name may have spaces.
Block begin_block(std::string_view line, std::uint32_t number, const Block& previous) {
  const std::size_t end = std::min(line.rfind(' ', line.find('=')), line.size());
  Block block{.name = trim(line.substr(0, end)), .line = number};
  block.follows_free_text = previous.has_free_text;
  read_fields(line.substr(end), block);
  return block;
}

// One without the `needed` keys is passed over if it can be a part of a free text, and is else an error.
Result<> each_block(std::string_view text, std::string_view head,
                    std::initializer_list<std::string_view> needed,
                    const std::function<Result<>(const Block&)>& take) {
  Block block;
  const auto finish = [&]() -> Result<> {
    if (block.line == 0) return {};
    if (block.has_all(needed)) return take(block);
    block.has_free_text = true;
    if (block.follows_free_text) return {};
    return unreadable(kCommand, "a record", std::string{head} + std::string{block.name});
  };
  std::uint32_t number = 0;
  for (std::optional<std::string_view> rest = text; rest;) {
    const auto [line, more] = cut(*rest, '\n');
    rest = more;
    ++number;
    if (line.starts_with(head)) {
      ALLOT_TRY(finish());
      block = begin_block(line.substr(head.size()), number, block);
    } else if (line.starts_with(' ') && block.line > 0) {
      read_fields(line, block);
    } else if (!block.has_free_text && !trim(line).empty() && !line.starts_with("No ")) {
      return unreadable(kCommand, "a line", line);
    }
  }
  return finish();
}

Record record_of(const Block& block, const Origin& origin, std::string_view passed_over) {
  Record record{std::string{block.name}, origin};
  for (const auto& [key, value] : block.fields) {
    if (!is_unset(value) && !is_among(key, passed_over, ' '))
      record.settings.push_back({std::string{key}, std::string{value}, origin});
  }
  return record;
}

using Hardware = std::vector<std::pair<std::string_view, std::string_view>>;

Hardware hardware_of(const Block& node) {
  Hardware hardware;
  for (const std::string_view key :
       {"CPUTot", "CPUEfctv", "Sockets", "CoresPerSocket", "ThreadsPerCore", "RealMemory", "MemSpecLimit",
        "TmpDisk", "AvailableFeatures", "Gres", "Weight"}) {
    if (const auto value = node.find(key)) hardware.emplace_back(key, *value);
  }
  return hardware;
}

std::string_view without_unit(std::string_view value) {
  const auto [number, unit] = cut(value, ' ');
  return unit && parse_i64(number) ? number : value;
}

}  // namespace

Result<> read_shown_config(std::string_view text, Records& records) {
  constexpr std::string_view kPresent = "BOOT_TIME HASH_VAL MULTIPLE_SLURMD NEXT_JOB_ID SLURM_CONF";
  records.conf.origin = records.cgroup.origin = {kCommand};
  Record* section = &records.conf;
  for (const std::string_view line : split(text, '\n')) {
    const auto [name, value] = cut(line, '=');
    if (!value && line.ends_with(':')) section = line.starts_with("Cgroup") ? &records.cgroup : nullptr;
    const std::string_view key = cut(trim(name), '[').first;  // as in "Prolog[0]"
    if (!value || section == nullptr || is_unset(trim(*value)) || is_among(key, kPresent, ' ')) continue;
    section->settings.push_back({std::string{key}, std::string{without_unit(trim(*value))}, {kCommand}});
  }
  if (records.conf.find("SLURM_VERSION") != nullptr && records.conf.find("SelectType") != nullptr) return {};
  return unreadable(kCommand, "settings", cut(text, '\n').first);
}

Result<std::vector<Record>> read_shown_partitions(std::string_view text) {
  std::vector<Record> partitions;
  ALLOT_TRY(each_block(text, "PartitionName=", {"Nodes", "MaxTime", "State"}, [&](const Block& block) {
    partitions.push_back(record_of(block, {kCommand}, "TotalCPUs TotalNodes TRES NodeIndices"));
    return Result<>{};
  }));
  return partitions;
}

Result<std::vector<Record>> read_shown_nodes(std::string_view text, std::vector<std::string>& doubtful) {
  std::vector<std::pair<Hardware, std::vector<std::string>>> groups;
  std::set<std::string_view> seen;
  const auto take = [&](const Block& node) -> Result<> {
    if (!seen.insert(node.name).second) return unreadable(kCommand, "a second node of one name", node.name);
    if (node.follows_free_text && !node.find("Partitions")) {
      doubtful.emplace_back(node.name);
      return {};
    }
    Hardware hardware = hardware_of(node);
    if (groups.empty() || groups.back().first != hardware) groups.emplace_back().first = std::move(hardware);
    groups.back().second.emplace_back(node.name);
    return {};
  };
  ALLOT_TRY(each_block(text, "NodeName=", {"CPUTot", "RealMemory", "Sockets", "ThreadsPerCore"}, take));
  std::vector<Record> nodes;
  nodes.reserve(groups.size());
  for (auto& [hardware, names] : groups)
    nodes.push_back(record_of({compress_hostlist(names), std::move(hardware)}, {kCommand}, ""));
  return nodes;
}

Result<std::vector<Record>> read_shown_reservations(std::string_view text, const std::string& file) {
  std::vector<Record> reservations;
  ALLOT_TRY(each_block(text, "ReservationName=", {"StartTime", "EndTime", "Nodes"}, [&](const Block& block) {
    reservations.push_back(record_of(block, file.empty() ? Origin{kCommand} : Origin{file, block.line},
                                     "Duration NodeCnt TRES State NodeName CoreIDs Watts"));
    return Result<>{};
  }));
  return reservations;
}

std::vector<Record> read_shown_switches(std::string_view text) {
  std::vector<Record> switches;
  for (const std::string_view line : split(text, '\n')) {
    const auto [key, rest] = cut(line, '=');
    if (key != "SwitchName" || !rest) continue;
    const Block block = begin_block(*rest, 0, {});
    // It shows all the nodes beneath a switch, however far.
    switches.push_back(record_of(block, {kCommand}, block.find("Switches") ? "Level Nodes" : "Level"));
  }
  return switches;
}

}  // namespace allot::slurm
