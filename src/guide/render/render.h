// The forms of a document. In each, whatever a span holds is shown as text, and is never markup or a link.
#pragma once

#include "guide/document.h"

namespace allot::guide {

struct Terminal {
  std::size_t columns = 80;  // only what is to be copied is ever longer
  bool colour = false;
};

[[nodiscard]] std::string as_text(const Document& document, Terminal terminal);
// CommonMark with GitHub's tables.
[[nodiscard]] std::string as_markdown(const Document& document);
// One page, which has no script and loads nothing.
[[nodiscard]] std::string as_html(const Document& document);

}  // namespace allot::guide
