#include "cli/manual/page/page.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/strings.h"
#include "cli/manual/page/lists.h"
#include "words/slurm_words.h"

namespace allot::cli::manual {
namespace {

using Kind = Block::Kind;

Blocks plain_prose(const Command& command) {
  return parse_source(fmt::format("# DESCRIPTION\n{}\n\n{}\n\n# OPTIONS\n@options\n# SEE ALSO\n`allot`(1)",
                                  as_sentence(command.summary), command.footer));
}

Result<Terms> table_named(const Command& command, std::string_view name) {
  if (name == "job-states") return terms_of(split(all_state_names(), ','));
  const auto table = command.tables.find(name);
  if (table == command.tables.end()) return fail(fmt::format("there is no table {}", name));
  return table->second;
}

Result<> write_directive(Roff& roff, const Command& command, const std::string& words, std::string_view line,
                         Notes notes) {
  const auto [directive, rest] = cut(line, ' ');
  if (directive == "options") return write_options(roff, command, words, notes);
  if (directive == "table") {
    const auto [name, caption] = cut(rest.value_or(""), ' ');
    const auto terms = table_named(command, name);
    ALLOT_TRY(terms);
    return write_table(roff, *terms, notes, caption.value_or("There are also:"));
  }
  if (directive == "subcommands") {
    write_subcommands(roff, command);
  } else if (directive == "reasons") {
    write_reasons(roff);
  } else if (directive != "name") {
    return fail(fmt::format("there is no directive @{}", directive));
  }
  return {};
}

void write_prose(Roff& roff, const Block& block) {
  if (block.kind == Kind::section) roff.section(block.head);
  if (block.kind == Kind::subsection) roff.subsection(block.head);
  if (block.kind == Kind::paragraph) roff.paragraph(block.text());
  if (block.kind == Kind::example) roff.example(block.lines);
  if (block.kind == Kind::item) roff.item(block.head, block.text());
}

}  // namespace

Result<std::string> make_page(const std::string& name, const Command& command,
                              const std::optional<Blocks>& prose, std::string_view date) {
  const Blocks blocks = prose.value_or(plain_prose(command));
  const std::string words = name == command.name ? name : "allot " + command.name;
  const bool has_purpose = !blocks.empty() && blocks.front().head.starts_with("name ");
  Roff roff(name, date);
  roff.name(name,
            has_purpose ? std::string(*cut(blocks.front().head, ' ').second) : as_phrase(command.summary));
  write_synopsis(roff, command, words);
  for (auto block = blocks.begin(); block != blocks.end();) {
    auto next = block + 1;
    if (block->kind == Kind::directive) {
      next = std::find_if(next, blocks.end(), [](const Block& each) { return each.kind != Kind::item; });
      ALLOT_TRY(write_directive(roff, command, words, block->head, {block + 1, next}));
    } else {
      write_prose(roff, *block);
    }
    block = next;
  }
  return roff.text();
}

}  // namespace allot::cli::manual
