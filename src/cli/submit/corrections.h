// What the user most likely meant, for spellings that Slurm refuses or silently reads as something else.
// Each function gives a sentence, or nothing if it has no good guess.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "cli/submit/reading.h"

namespace allot::cli::submit {

using Correction = std::optional<std::string>;

// For an option that the program does not have: "--workdir=x", "--mem_bind", "-–mem".
[[nodiscard]] Correction correct_unknown_option(Program program, std::string_view word);

// For a short option that may not be meant as one: "-time=5" and "-n=2".
[[nodiscard]] Correction correct_short_option(Program program, std::string_view word);

// For words[at], which is neither an option nor a value: "--mem=4 G", "--nice 10", "–mem".
[[nodiscard]] Correction correct_stray_word(Program program, std::span<const Word> words, std::size_t at);

// For text from a word processor or a web page: long dashes, curly quotes, no-break spaces.
[[nodiscard]] Correction correct_typography(std::string_view word);

// For a directive's value that only a shell would expand: "$HOME/out", "~/out".
[[nodiscard]] Correction correct_unexpanded(std::string_view value);

}  // namespace allot::cli::submit
