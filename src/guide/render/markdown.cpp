#include <algorithm>

#include "base/overloaded.h"
#include "base/text/strings.h"
#include "guide/render/render.h"

namespace allot::guide {
namespace {

enum class Within : std::uint8_t { block, cell };

// One more than in its longest run of them.
std::string backquotes_around(std::string_view text, std::size_t least) {
  std::size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  return std::string(least, '`');
}

std::string code_span(std::string_view text, Within within) {
  if (trim(text).empty()) return std::string(text);
  const std::string quotes = backquotes_around(text, 1);
  const bool is_padded = quotes.size() > 1 || text.starts_with(' ') || text.ends_with(' ');
  std::string span = quotes + (is_padded ? " " : "");
  for (const char c : text)
    span += c == '|' && within == Within::cell ? std::string("\\|") : std::string(1, c);
  return span + (is_padded ? " " : "") + quotes;
}

// GitHub finds these in plain text, whatever is escaped in them.
bool would_be_a_link(std::string_view word) {
  return word.find('@') != word.npos || word.find("://") != word.npos ||
         to_lower(word).find("www.") != word.npos;
}

// Runs of prose and of code, by turns.
Text with_links_as_code(const Text& text) {
  Text runs;
  for (const Span& span : text.spans()) {
    if (span.kind != Span::Kind::prose) runs += code(span.text);
    for (std::string_view rest = span.text; span.kind == Span::Kind::prose && !rest.empty();) {
      std::string_view word = rest.substr(0, std::max<std::size_t>(1, rest.find(' ')));
      const bool is_link = would_be_a_link(word);
      if (is_link) word = word.substr(0, word.find_last_not_of(".,;)") + 1);
      runs += Text{is_link ? Span::Kind::code : Span::Kind::prose, word};
      rest.remove_prefix(word.size());
    }
  }
  return runs;
}

std::string escaped(std::string_view prose, bool begins_line) {
  constexpr std::string_view kMarkup = "\\`*_[]<>|&#~$";
  if (begins_line) prose.remove_prefix(std::min(prose.find_first_not_of(' '), prose.size()));
  // A list, a rule or an underline.
  const std::size_t marker = begins_line ? prose.find_first_not_of("0123456789") : prose.npos;
  std::string text;
  for (std::size_t at = 0; at < prose.size(); ++at) {
    const std::string_view leaders = at == 0 ? "-+=" : ".)";
    if (kMarkup.find(prose[at]) != kMarkup.npos || (at == marker && leaders.find(prose[at]) != leaders.npos))
      text += '\\';
    text += prose[at];
  }
  return text;
}

std::string inline_text(const Text& text, Within within = Within::block) {
  std::string line;
  for (const Text runs = with_links_as_code(text); const Span& span : runs.spans()) {
    line += span.kind == Span::Kind::code ? code_span(span.text, within)
                                          : escaped(span.text, line.empty() && within == Within::block);
  }
  return line;
}

std::string text_of(const Table& table) {
  std::string text = "| " + join(table.headings, " | ") + " |\n|";
  for (std::size_t column = 0; column < table.headings.size(); ++column) text += "---|";
  for (const Texts& row : table.rows) {
    text += "\n|";
    for (const Text& cell : row) text += ' ' + inline_text(cell, Within::cell) + " |";
  }
  return text + '\n';
}

std::string text_of(const Listing& listing) {
  const std::string lines = join(listing.lines, "\n");
  const std::string fence = backquotes_around(lines, 3);
  return inline_text(listing.caption) + "\n\n" + fence + "sh\n" + lines + '\n' + fence + '\n';
}

std::string text_of(const Bullets& list) {
  std::string text;
  for (const Text& item : list.items) text += "- " + inline_text(item) + '\n';
  return text;
}

std::string contents(const std::vector<Section>& sections) {
  std::vector<std::string> links;
  links.reserve(sections.size());
  for (const Section& each : sections) links.push_back('[' + each.title + "](#" + each.id() + ')');
  return join(links, " ·\n") + '\n';
}

}  // namespace

std::string as_markdown(const Document& document) {
  const Overloaded write{[](const Paragraph& each) { return inline_text(each.text) + '\n'; },
                         [](const Subheading& each) { return "### " + inline_text(each.title) + '\n'; },
                         [](const auto& each) { return text_of(each); }};
  std::vector<std::string> blocks{"# " + inline_text(document.title) + '\n'};
  for (const Text& each : document.introduction) blocks.push_back(write(Paragraph{each}));
  const bool has_several = document.sections.size() > 1;
  if (has_several) blocks.push_back(contents(document.sections));
  for (const Section& section : document.sections) {
    if (has_several) blocks.push_back("## " + section.title + '\n');
    for (const Block& block : section.blocks) blocks.push_back(std::visit(write, block));
  }
  return join(blocks, "\n");
}

}  // namespace allot::guide
