#include "cli/allot/guide/json.h"

#include "base/overloaded.h"

namespace allot::cli {
namespace {

using namespace allot::guide;

Json list_of(const auto& items, const auto& convert) {
  Json list = Json::array();
  for (const auto& each : items) list.push_back(convert(each));
  return list;
}

Json json_of(const Texts& texts) { return list_of(texts, std::mem_fn(&Text::plain)); }

Json json_of_block(const Block& block) {
  return std::visit(
      Overloaded{
          [](const Paragraph& each) { return Json{{"type", "paragraph"}, {"text", each.text.plain()}}; },
          [](const Subheading& each) { return Json{{"type", "heading"}, {"text", each.title.plain()}}; },
          [](const Bullets& each) { return Json{{"type", "list"}, {"items", json_of(each.items)}}; },
          [](const Table& each) {
            return Json{
                {"type", "table"}, {"headings", each.headings}, {"rows", list_of(each.rows, json_of)}};
          },
          [](const Listing& each) {
            return Json{{"type", "listing"}, {"text", each.caption.plain()}, {"lines", each.lines}};
          }},
      block);
}

}  // namespace

Json guide_json(const Guide& guide) {
  const auto of_example = [](const Example& each) {
    return Json{{"command", each.command}, {"accounts", each.accounts}, {"groups", each.groups}};
  };
  const auto of_section = [](const Section& each) {
    return Json{{"id", each.id()}, {"title", each.title}, {"blocks", list_of(each.blocks, json_of_block)}};
  };
  return {{"title", guide.document.title.plain()},
          {"script", guide.script.empty() ? Json() : Json(guide.script)},
          {"examples", list_of(guide.examples, of_example)},
          {"sections", list_of(guide.document.sections, of_section)}};
}

}  // namespace allot::cli
