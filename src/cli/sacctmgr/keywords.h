// How sacctmgr reads a word of its command.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace allot::cli::sacctmgr {

using Arguments = std::span<const std::string>;

// Whether `word` is `keyword`, or at least `least` letters from its start, in any letter case.
[[nodiscard]] bool abbreviates(std::string_view word, std::string_view keyword, std::size_t least);

// The first entry whose `name` the word abbreviates to `least_letters` or more. Null if there is none.
template <class Entry, std::size_t kCount>
[[nodiscard]] const Entry* find_entry(std::string_view word, const std::array<Entry, kCount>& entries) {
  for (const Entry& entry : entries) {
    if (abbreviates(word, entry.name, entry.least_letters)) return &entry;
  }
  return nullptr;
}

template <class Meaning>
struct Keyword {
  std::string_view name;
  std::size_t least_letters = 0;
  Meaning meaning;
};

template <class Meaning, std::size_t kCount>
[[nodiscard]] std::optional<Meaning> look_up(std::string_view word,
                                             const std::array<Keyword<Meaning>, kCount>& keywords) {
  const auto* found = find_entry(word, keywords);
  if (found == nullptr) return std::nullopt;
  return std::make_optional<Meaning>(found->meaning);
}

enum class Entity : std::uint8_t { account, association, cluster, group, qos, transaction, tres, user };

// What the first of the words names.
[[nodiscard]] std::optional<Entity> entity_of(Arguments words);

// Slurm's sacctmgr prints most complaints bare, and so every Error here is printed as it is. This gives one
// the usual "sacctmgr: error: ".
[[nodiscard]] std::string error_line(std::string_view message);

}  // namespace allot::cli::sacctmgr
