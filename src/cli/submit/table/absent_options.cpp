// Slurm's options for what allot does not have. One that only tunes a job is accepted, since the job does the
// same work without it. One that a job would be wrong without is refused.
#include <fmt/core.h>

#include <array>

#include "cli/submit/table/setters.h"

namespace allot::cli::submit {
namespace {

Applied ignore_gres_flags(const Setting& setting) {
  ALLOT_TRY(one_of(setting, {"enforce-binding", "disable-binding", "allow-task-sharing",
                             "multiple-tasks-per-sharing", "one-task-per-sharing"}));
  return no_effect(setting);
}

Applied refuse(const Setting& setting) {
  return mistake({fmt::format("--{} is not supported", setting.name)});
}

constexpr OptionArgument kValue = takes("VALUE");
constexpr OptionArgument kMaybe = may_take("VALUE");

constexpr auto kIdle = std::to_array<OptionSpec>({
    {kSrun, 0, "accel-bind", kValue, no_effect},
    {kAll, 0, "acctg-freq", kValue, no_effect},
    {kSbatch, 0, "batch", kValue, no_effect},
    {kSrun, 0, "bcast-exclude", kValue, no_effect},
    {kAll, 0, "cluster-constraint", kValue, no_effect},
    {kSrun, 0, "compress", kMaybe, no_effect},
    {kAll, 0, "contiguous", flag(), no_effect},
    {kAll, 'S', "core-spec", kValue, no_effect},
    {kAll, 0, "cpu-freq", kValue, no_effect},
    {kAll, 0, "delay-boot", kValue, no_effect},
    {kSalloc, 0, "get-user-env", kMaybe, no_effect},
    {kAll, 0, "gpu-bind", kValue, no_effect},
    {kAll, 0, "gpu-freq", kValue, no_effect},
    {kAll, 0, "gres-flags", kValue, ignore_gres_flags},
    {kAll, 0, "mcs-label", kValue, no_effect},
    {kAll, 0, "mem-bind", kValue, no_effect},
    {kSrun, 0, "msg-timeout", kValue, no_effect},
    {kAll, 0, "network", kValue, no_effect},
    {kAll, 'k', "no-kill", kMaybe, no_effect},
    {kAll, 0, "power", kValue, no_effect},
    {kAll, 0, "profile", kValue, no_effect},
    {kAll, 0, "reboot", flag(), no_effect},
    {kSrun, 0, "resv-ports", kMaybe, no_effect},
    {kSrun, 0, "send-libs", kMaybe, no_effect},
    {kSrun, 0, "slurmd-debug", kValue, no_effect},
    {kAll, 0, "spread-job", flag(), no_effect},
    {kAll, 0, "thread-spec", kValue, no_effect},
    {kSrun, 'T', "threads", kValue, no_effect},
    {kAll, 0, "use-min-nodes", flag(), no_effect},
});

constexpr auto kMissing = std::to_array<OptionSpec>({
    {kAll, 0, "bb", kValue, refuse},
    {kAll, 0, "bbf", kValue, refuse},
    {kSrun, 0, "bcast", kMaybe, refuse},
    {kAll, 0, "container", kValue, refuse},
    {kAll, 0, "context", kValue, refuse},
    {kAll, 0, "gid", kValue, refuse},
    {kSrun, 0, "het-group", kValue, refuse},
    {kSrun, 'Z', "no-allocate", flag(), refuse},
    {kSrun, 0, "pack-group", kValue, refuse},
    {kAll, 0, "uid", kValue, refuse},
    {kSrun | kSalloc, 0, "x11", kMaybe, refuse},
});

}  // namespace

std::span<const OptionSpec> idle_options() { return kIdle; }
std::span<const OptionSpec> missing_options() { return kMissing; }

}  // namespace allot::cli::submit
