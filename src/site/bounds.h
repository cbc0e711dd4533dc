// The stated limits on a site file. docs/reference/site-file.md lists them for readers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace allot::site::bounds {

inline constexpr std::size_t kFileBytes = 4 << 20;
inline constexpr std::size_t kNesting = 16;  // of lists and tables, and parts of a dotted key
inline constexpr std::size_t kNameBytes = 64;
inline constexpr std::size_t kTextBytes = 1024;  // a description
inline constexpr std::size_t kVariableBytes = 64 << 10;
inline constexpr std::size_t kNodes = 100'000;
inline constexpr std::uint32_t kCpusPerNode = 4096;
inline constexpr std::uint32_t kGpusPerNode = 64;
inline constexpr std::size_t kFeaturesPerNode = 64;
inline constexpr std::uint64_t kMemoryMib = std::uint64_t{1} << 40;
inline constexpr std::size_t kRules = 1000;  // of each: partitions, QOS, licences, reservations, variables
inline constexpr std::size_t kProblems = 200;
inline constexpr std::size_t kSignsPerProblem = 32;  // of each key
inline constexpr int kPatternSteps = 2000;           // of a pattern, once RE2 has compiled it
inline constexpr std::size_t kAccountDepth = 32;
inline constexpr std::size_t kSwitches = 10'000;
inline constexpr std::size_t kSwitchDepth = 8;
inline constexpr std::size_t kCommandWords = 64;
inline constexpr std::size_t kCommandBytes = 4096;
inline constexpr std::size_t kExpandedBytes = 128 << 20;  // once host lists and defaults are written out
inline constexpr std::size_t kFindings = 200;             // of each severity

}  // namespace allot::site::bounds
