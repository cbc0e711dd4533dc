// The stated limits on what users send. docs/reference/limits.md lists them for readers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace allot::limits {

inline constexpr std::size_t kScriptBytes = 4 << 20;
inline constexpr std::size_t kEnvironmentBytes = 2 << 20;  // with the script's arguments
inline constexpr std::size_t kNameBytes = 1024;            // a job's or step's name, comment, account, key
inline constexpr std::size_t kPathBytes = 4096;
inline constexpr std::size_t kCommandLineBytes = 8192;    // kept for display; a longer one is cut
inline constexpr std::size_t kRemarks = 50;               // that are kept of a script, each up to kNameBytes
inline constexpr std::size_t kAppraisalBytes = 16 << 10;  // in a mail
inline constexpr std::uint32_t kArrayIndex = 4'000'000;
// Evenly spaced runs of tasks that wait together. Each start of a task writes them all.
inline constexpr std::size_t kArrayRanges = 20'000;
inline constexpr std::size_t kDependencies = 10'000;
inline constexpr std::uint32_t kTasksPerNode = 4096;
inline constexpr std::uint32_t kStepsPerRun = 100'000;
inline constexpr std::uint32_t kFailedPrologs = 3;     // a job is then held
inline constexpr std::size_t kQueuedJobs = 2'000'000;  // an array's waiting tasks count as one
inline constexpr std::size_t kSamplesPerRun = 256;     // on each node
inline constexpr std::size_t kSiteObjects = 200'000;   // of each kind: accounts, memberships and so on
inline constexpr std::size_t kPolicyChangesShown = 10'000;
inline constexpr std::size_t kConnectionsPerUser = 10'000;
inline constexpr std::size_t kUnreadBytesPerUser = 256 << 20;  // of requests that are not whole yet

}  // namespace allot::limits
