#include "cli/sshare/fields.h"

#include <fmt/core.h>

#include <cmath>

namespace allot::cli::sshare {
namespace {

using accounting::Overflow;

bool is_root(const Line& line) { return line.share.depth == 0; }

std::string fraction(double value) { return fmt::format("{:.6f}", value); }

std::string whole(double value) { return fmt::format("{:.0f}", std::floor(value)); }

std::string nothing(const Line& /*line*/) { return {}; }

std::string run_minutes_text(const Line& line) {
  const RunMinutes& of = line.running;
  return fmt::format("cpu={},mem={},energy=0,node={},billing={},fs/disk=0,vmem=0,pages=0{}", of.cpus,
                     of.memory_mib, of.nodes, of.billing,
                     of.gpus > 0 ? fmt::format(",gres/gpu={}", of.gpus) : "");
}

}  // namespace

RunMinutes& RunMinutes::operator+=(const RunMinutes& other) {
  cpus += other.cpus;
  memory_mib += other.memory_mib;
  nodes += other.nodes;
  billing += other.billing;
  gpus += other.gpus;
  return *this;
}

std::vector<accounting::Field<Line>> all_fields() {
  constexpr Overflow kNumber = Overflow::kept;
  return {
      {{"Account", -20}, [](const Line& of) { return of.indented_account; }},
      {{"Cluster", 10}, [](const Line& of) { return of.cluster; }},
      {{"EffectvUsage", 13, kNumber},
       [](const Line& of) { return fraction(is_root(of) ? 1 : of.share.effective_usage); }},
      {{"FairShare", 10, kNumber},
       [](const Line& of) { return of.share.user.empty() ? "" : fraction(of.share.factor); }},
      {{"GrpTRESMins", 30}, nothing},
      {{"GrpTRESRaw", 30}, [](const Line& of) { return "billing=" + whole(of.share.usage / 60); }},
      {{"ID", 6, kNumber}, [](const Line& of) { return std::to_string(of.id); }},
      {{"LevelFS", 10, kNumber}, [](const Line& of) { return is_root(of) ? "" : fraction(of.share.level); }},
      {{"NormShares", 11, kNumber},
       [](const Line& of) { return fraction(is_root(of) ? 0 : of.share.norm_shares); }},
      {{"NormUsage", 11, kNumber},
       [](const Line& of) { return is_root(of) ? "" : fraction(of.share.norm_usage); }},
      {{"Partition", 12}, nothing},
      {{"RawShares", 10, kNumber},
       [](const Line& of) { return is_root(of) ? "" : std::to_string(of.share.shares); }},
      {{"RawUsage", 11, kNumber}, [](const Line& of) { return whole(of.share.usage); }},
      {{kRunMinutesTitle, 30}, run_minutes_text},
      {{"User", 10}, [](const Line& of) { return of.share.user; }},
  };
}

std::vector<std::string> default_format(bool long_form, bool with_partition) {
  std::vector<std::string> format{"Account", "User"};
  if (with_partition) format.emplace_back("Partition");
  format.insert(format.end(), {"RawShares", "NormShares", "RawUsage"});
  if (long_form) format.emplace_back("NormUsage");
  format.insert(format.end(), {"EffectvUsage", "FairShare"});
  if (long_form) format.insert(format.end(), {"LevelFS", "GrpTRESMins", "TRESRunMins"});
  return format;
}

}  // namespace allot::cli::sshare
