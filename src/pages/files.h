// The dashboard's pages, which the build makes from web/ and puts into the program.
#pragma once

#include <span>
#include <string_view>

namespace allot::pages {

struct File {
  std::string_view name;  // as in "app.js"
  std::string_view media_type;
  std::string_view bytes;
};

// index.html, and the files that it names by relative addresses. They need nothing but their own origin.
[[nodiscard]] std::span<const File> files();

}  // namespace allot::pages
