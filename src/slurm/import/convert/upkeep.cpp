// The programs that look after the nodes.
#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "slurm/import/convert/parts.h"
#include "slurm/import/convert/values.h"

namespace allot::slurm {
namespace {

// Slurm runs every Prolog and Epilog that it is given, and all that match a pattern.
void read_command(Fields& conf, std::string_view key, SiteCommand& command) {
  for (const Setting* setting : conf.take_all(key)) {
    if (setting->value.empty()) continue;
    if (!command.empty() || !setting->value.starts_with('/') ||
        setting->value.find_first_of("*?[") != std::string::npos) {
      conf.omit(*setting, Loss::behaviour,
                "allot runs one program, by its absolute path; write one that runs these");
      continue;
    }
    for (const std::string_view word : split(setting->value, ' ')) command.emplace_back(word);
  }
}

// Slurm turns these off with 0 or its largest number, and allot cannot.
void read_timeout(Fields& conf, std::string_view key, Seconds& timeout, bool matters) {
  const std::string_view value = conf.record().value(key);
  if (means_no_limit(value) || is_among(value, "0,65534,65535"))
    conf.omit_all(key, matters ? Loss::behaviour : Loss::none, "allot always has this time-out");
  conf.read(key, timeout, seconds);
}

void read_health_check(Fields& conf, NodeUpkeep& upkeep) {
  const std::string_view interval = conf.record().value("HealthCheckInterval");
  if (conf.record().value("HealthCheckProgram").empty() || interval.empty() || interval == "0")
    return conf.omit_all("HealthCheckProgram HealthCheckInterval", Loss::none,
                         "Slurm checks only with both a program and an interval");
  read_command(conf, "HealthCheckProgram", upkeep.health_check);
  conf.read("HealthCheckInterval", upkeep.health_interval, seconds);
}

void read_nodes_kept_on(Conversion& conversion, Fields& conf) {
  std::vector<std::string>& kept = conversion.site.power.keep_on;
  if (conf.record().value("SuspendExcNodes").find(':') != std::string_view::npos)
    conf.omit_all("SuspendExcNodes", Loss::behaviour, "allot keeps nodes on by name, and not by count");
  if (const Setting* nodes = conf.take("SuspendExcNodes")) kept = read_node_list(conversion, conf, *nodes);
  if (const Setting* partitions = conf.take("SuspendExcParts")) {
    for (const Partition& partition : conversion.site.partitions) {
      if (is_among(partition.name, partitions->value))
        kept.insert(kept.end(), partition.nodes.begin(), partition.nodes.end());
    }
  }
  drop_repeats(kept);
}

void read_power(Conversion& conversion, Fields& conf) {
  PowerPolicy& power = conversion.site.power;
  const Record& record = conf.record();
  const std::string_view idle_time = record.value("SuspendTime");
  const bool has_programs = !record.value("SuspendProgram").empty() && !record.value("ResumeProgram").empty();
  if (has_programs && !idle_time.empty() && !means_no_limit(idle_time)) {
    read_command(conf, "SuspendProgram", power.off);
    read_command(conf, "ResumeProgram", power.on);
    conf.read("SuspendTime", power.idle_time, seconds);
    conf.read("SuspendTimeout", power.off_time, seconds);
    read_nodes_kept_on(conversion, conf);
  }
  if (power.saves_power() || !conversion.site.upkeep.reboot.empty())
    conf.read("ResumeTimeout", power.boot_timeout, seconds);
  conf.omit_all("SuspendProgram ResumeProgram", Loss::behaviour,
                "power is saved only with both programs and a SuspendTime for all nodes");
  conf.omit_all("SuspendTime SuspendTimeout ResumeTimeout SuspendExcNodes SuspendExcParts", Loss::none,
                "no power is saved");
}

}  // namespace

void convert_upkeep(Conversion& conversion, Fields& conf) {
  NodeUpkeep& upkeep = conversion.site.upkeep;
  read_command(conf, "Prolog", upkeep.prolog);
  read_command(conf, "Epilog", upkeep.epilog);
  read_command(conf, "RebootProgram", upkeep.reboot);
  read_health_check(conf, upkeep);
  const bool runs_scripts = !upkeep.prolog.empty() || !upkeep.epilog.empty();
  if (runs_scripts && conf.record().find("PrologEpilogTimeout") == nullptr)
    conf.remark("No PrologEpilogTimeout", Loss::behaviour, "allot always has one; see command_timeout");
  read_timeout(conf, "PrologEpilogTimeout", upkeep.command_timeout, runs_scripts);
  read_timeout(conf, "UnkillableStepTimeout", upkeep.unkillable_after, true);
  read_timeout(conf, "SlurmdTimeout", conversion.site.failure.node_timeout, true);
  read_power(conversion, conf);
}

}  // namespace allot::slurm
