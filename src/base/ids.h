// Identifiers, each with a type of its own.
#pragma once

#include <compare>
#include <cstdint>
#include <type_traits>

namespace allot {

enum class JobId : std::uint32_t {};
enum class UserId : std::uint32_t { root = 0 };
enum class GroupId : std::uint32_t {};

// Steps of a run count from 0. The batch script is a step too.
enum class StepId : std::uint32_t { batch = 0xfffffffb };

// One execution of a job or of an array task. A requeue makes a new run.
struct RunId {
  JobId job{};
  std::uint32_t attempt = 0;

  friend auto operator<=>(const RunId&, const RunId&) = default;
  static void fields(auto& s, auto& f) { f(1, s.job)(2, s.attempt); }
};

// The number behind an id or any other enumeration.
template <class Enum>
[[nodiscard]] constexpr auto number(Enum id) {
  return static_cast<std::underlying_type_t<Enum>>(id);
}

}  // namespace allot
