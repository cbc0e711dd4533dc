#include <fmt/core.h>

#include "base/overloaded.h"
#include "guide/render/render.h"
#include "guide_style.h"

namespace allot::guide {
namespace {

// A narrow screen shows the rows of a wider table one by one.
constexpr std::size_t kMostNarrowColumns = 2;

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    switch (c) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      default: safe += c;
    }
  }
  return safe;
}

// A host list has no space at which its line could end.
std::string breakable(std::string_view html) {
  std::string marked;
  for (const char c : html) marked.append(1, c).append(c == ',' ? "<wbr>" : "");
  return marked;
}

std::string html_of(const Text& text) {
  std::string html;
  for (const auto& [kind, words] : text.spans()) {
    const char* tag = kind == Span::Kind::code ? "code" : "samp";
    const std::string safe = kind == Span::Kind::name ? breakable(escaped(words)) : escaped(words);
    html += kind == Span::Kind::prose ? safe : fmt::format("<{0}>{1}</{0}>", tag, safe);
  }
  return html;
}

std::string html_of(const Bullets& list) {
  std::string html = "<ul>\n";
  for (const Text& item : list.items) html += "<li>" + html_of(item) + "</li>\n";
  return html + "</ul>\n";
}

std::string html_of(const Table& table) {
  std::string html = fmt::format("<table class=\"{}\">\n<thead><tr>",
                                 table.headings.size() > kMostNarrowColumns ? "wide" : "pairs");
  for (const std::string& each : table.headings) html += "<th scope=\"col\">" + escaped(each) + "</th>";
  html += "</tr></thead>\n<tbody>\n";
  for (const Texts& row : table.rows) {
    html += "<tr>";
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string cell = row[column].empty() ? "" : "<span>" + html_of(row[column]) + "</span>";
      html += fmt::format("<td data-label=\"{}\">{}</td>", escaped(table.headings[column]), cell);
    }
    html += "</tr>\n";
  }
  return html + "</tbody>\n</table>\n";
}

std::string html_of(const Listing& listing) {
  std::string lines;
  for (const std::string& each : listing.lines) lines += (lines.empty() ? "" : "\n") + escaped(each);
  return fmt::format(
      "<figure><figcaption>{}</figcaption>\n<pre class=\"{}\" tabindex=\"0\">{}</pre></figure>\n",
      html_of(listing.caption), listing.lines.size() > 1 ? "script" : "command", lines);
}

std::string contents(const std::vector<Section>& sections) {
  if (sections.size() < 2) return "";
  std::string html = "<nav aria-label=\"Contents\">\n";
  for (const Section& each : sections)
    html += fmt::format("<a href=\"#{}\">{}</a>\n", each.id(), escaped(each.title));
  return html + "</nav>\n";
}

}  // namespace

std::string as_html(const Document& document) {
  const Overloaded write{[](const Paragraph& each) { return "<p>" + html_of(each.text) + "</p>\n"; },
                         [](const Subheading& each) { return "<h3>" + html_of(each.title) + "</h3>\n"; },
                         [](const auto& each) { return html_of(each); }};
  std::string html = fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>
{}</style>
</head>
<body>
<header>
<h1>{}</h1>
)",
                                 escaped(document.title.plain()), kStyle, html_of(document.title));
  for (const Text& each : document.introduction) html += write(Paragraph{each});
  html += "</header>\n" + contents(document.sections) + "<main>\n";
  for (const Section& section : document.sections) {
    html += fmt::format("<section id=\"{}\">\n<h2>{}</h2>\n", section.id(), escaped(section.title));
    for (const Block& block : section.blocks) html += std::visit(write, block);
    html += "</section>\n";
  }
  return html + "</main>\n</body>\n</html>\n";
}

}  // namespace allot::guide
