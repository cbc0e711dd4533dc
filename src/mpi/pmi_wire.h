// The text of the two PMI wire protocols, as MPICH documents them.
//
//   version 1   "cmd=put kvsname=a key=b value=c\n"
//   version 2   "26    cmd=kvs-put;key=b;value=c;", with the length first and ";;" for a semicolon
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace allot::mpi {

enum class PmiVersion : std::uint8_t { one, two };

inline constexpr std::size_t kMaxCommandBytes = 64 << 10;
// As clients are told, with room for a terminator.
inline constexpr std::size_t kMaxKeyBytes = 64;
inline constexpr std::size_t kMaxValueBytes = 1024;

struct PmiCommand {
  using Fields = std::vector<std::pair<std::string, std::string>>;
  std::string name;
  Fields fields;

  // Empty if there is none.
  [[nodiscard]] std::string_view operator[](std::string_view key) const;
  friend bool operator==(const PmiCommand&, const PmiCommand&) = default;
};

// Takes the first command off `bytes`, if it is whole. After an error the stream is of no further use.
// Version 1's "mcmd=spawn", which has a line for each field, gives the command "spawn".
[[nodiscard]] Result<std::optional<PmiCommand>> take_pmi_command(std::string_view& bytes, PmiVersion version);

// Requires, for version 1: no newline anywhere, and a space only in a last field named "value".
[[nodiscard]] std::string pmi_text(const PmiCommand& command, PmiVersion version);

// "(vector,(0,2,4))" for four ranks on each of two nodes. Nothing if that is too long for a value; MPICH then
// goes by host names.
[[nodiscard]] std::optional<std::string> process_mapping(const std::vector<std::uint32_t>& node_of_ranks);

}  // namespace allot::mpi
