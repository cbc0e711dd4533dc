// What the rows of the option table are built from. `store<&JobRequest::account>` is a whole row's action.
#pragma once

#include <initializer_list>
#include <tuple>

#include "cli/submit/table/table.h"

namespace allot::cli::submit {

// Slurm's "Invalid --NAME specification", and what to write instead.
[[nodiscard]] tl::unexpected<Mistake> invalid(const Setting& setting, std::string advice);
// A whole number of at least `least`, or Slurm's "Invalid numeric value".
[[nodiscard]] Result<std::uint32_t, Mistake> whole_number(const Setting& setting, std::uint32_t least);
// The place of the value among `words`, in any letter case. An empty word stands for no value.
[[nodiscard]] Result<std::size_t, Mistake> one_of(const Setting& setting,
                                                  std::initializer_list<std::string_view> words);
// Warns that the option has no effect.
Applied no_effect(const Setting& setting);

// A member of Options, or of whichever of its parts has it.
template <class T, class Part>
T& member_of(Options& options, T Part::* member) {
  const auto parts =
      std::tie(options, options.job, options.job.resources, options.job.files, options.job.labels,
               options.origins, options.deferred, options.step, options.allocation, options.batch);
  return std::get<Part&>(parts).*member;
}

template <auto Member, auto Value = true>
Applied set(const Setting& setting) {
  member_of(setting.options, Member) = Value;
  return {};
}

template <auto Member>
Applied store(const Setting& setting) {
  member_of(setting.options, Member) = std::string(setting.value);
  return {};
}

template <auto Member, std::uint32_t Least = 1>
Applied count(const Setting& setting) {
  const auto value = whole_number(setting, Least);
  ALLOT_TRY(value);
  member_of(setting.options, Member) = *value;
  return {};
}

// Does `Action`, and notes where the value came from.
template <Origin Origins::* Member, Apply Action>
Applied tracked(const Setting& setting) {
  ALLOT_TRY(Action(setting));
  setting.options.origins.*Member = setting.origin;
  return {};
}

}  // namespace allot::cli::submit
