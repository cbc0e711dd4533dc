// Stops the process when one of our own invariants is broken. It stays on in release builds, and is never
// the answer to bad input.
#pragma once

namespace allot {

[[noreturn]] void check_failed(const char* condition, const char* file, int line);

}  // namespace allot

#define ALLOT_CHECK(condition) ((condition) ? void() : ::allot::check_failed(#condition, __FILE__, __LINE__))
