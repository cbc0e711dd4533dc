// Guides as the tests read them.
#pragma once

#include "core/policy/completion.h"
#include "guide/guide.h"
#include "guide/render/render.h"
#include "site/site_file.h"
#include "test_cluster.h"

namespace allot::test {

inline Site site_from(const std::string& text) {
  site::Reading reading = site::read_site(text);
  EXPECT_TRUE(reading.site) << site::describe("site", reading.findings);
  Site site = reading.site.value_or(nodes(1, 1));
  site.file = "/etc/allot/site.toml";
  return site;
}

inline guide::Guide guide_of(const Site& declared, Instant now = kDawn,
                             const guide::Scheduler& scheduler = {}) {
  return guide::guide_to(core::site_of({declared}, {}), *Calendar::of(declared.time_zone), now, scheduler);
}

// With each paragraph and row on one line.
inline std::string text_of(const guide::Guide& made) {
  return guide::as_text(made.document, {.columns = 5000});
}

inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace allot::test
