#include "cli/manual/page/lists.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text/strings.h"
#include "words/reason_codes.h"

namespace allot::cli::manual {
namespace {

using Kind = OptionArgument::Kind;
using Texts = std::vector<std::string>;

std::string typed(std::string_view text) { return fmt::format("`{}`", text); }

std::string typed_list(const auto& names, std::string_view separator = ", ") {
  Texts texts;
  for (const auto& name : names) texts.push_back(typed(name));
  return join(texts, separator);
}

std::string operand_form(const Operand& operand) {
  const std::string form = fmt::format("{{{}}}{}", operand.argument.name, operand.repeats ? "..." : "");
  return operand.required ? form : '[' + form + ']';
}

// A command that only leads to its children has no form of its own.
void add_forms(Texts& forms, const Command& command, const std::string& words) {
  const std::string own = typed(words) + " [{OPTIONS}]";
  if (command.takes_words_of_sbatch) {
    forms.push_back(own + " [{OPTIONS OF SBATCH}] {SCRIPT} [{ARGUMENT}...]");
  } else if (command.children.empty() || command.options.size() > 1) {
    forms.push_back(own);
    for (const Operand& operand : command.operands) forms.back() += ' ' + operand_form(operand);
  }
  if (command.takes_command) forms.push_back(own + " `--` {COMMAND}...");
  for (const Command& child : command.children) add_forms(forms, child, words + ' ' + child.name);
}

// "[OPTIONS] JOB" becomes "[{OPTIONS}] {JOB}".
std::string with_blanks_marked(std::string_view synopsis) {
  std::string text;
  bool in_blank = false;
  for (const char c : synopsis) {
    if (const bool capital = c >= 'A' && c <= 'Z'; capital != in_blank) {
      text += capital ? '{' : '}';
      in_blank = capital;
    }
    text += c;
  }
  return in_blank ? text + '}' : text;
}

std::string option_tag(const OptionEntry& option, Command::Dialect dialect) {
  std::string tag = typed(option.name());
  if (option.short_name != 0 && !option.long_name.empty())
    tag = fmt::format("`-{}`, {}", option.short_name, tag);
  const char joint = dialect == Command::Dialect::slurm && !option.long_name.empty() ? '=' : ' ';
  if (option.argument.kind == Kind::required) tag += fmt::format("{}{{{}}}", joint, option.argument.name);
  if (option.argument.kind == Kind::optional) tag += fmt::format("[{}{{{}}}]", joint, option.argument.name);
  return tag;
}

bool is_spelling_of(const OptionEntry& other, const OptionEntry& option) {
  return other.help.empty() && !option.help.empty() && other.short_name != 0 &&
         other.short_name == option.short_name;
}

class OptionLists {
 public:
  OptionLists(Roff& roff, Notes notes) : roff_(roff), notes_(notes) {}

  void write(const Command& command, const std::string& words) {
    for (const Operand& operand : command.operands) {
      if (operand.help.empty()) continue;
      roff_.item(fmt::format("{{{}}}", operand.argument.name), text_for(operand.argument.name, operand.help));
    }
    if (command.children.empty() || command.options.size() > 1) write_own(command);
    // Those of `allot` itself have pages of their own.
    if (command.dialect != Command::Dialect::allot || words == "allot") return;
    for (const Command& child : command.children) {
      roff_.subsection(words + ' ' + child.name);
      write(child, words + ' ' + child.name);
    }
  }

  [[nodiscard]] Result<> check_notes() const {
    for (const Block& note : notes_) {
      if (!used_.contains(&note)) return fail("there is no option " + note.head);
    }
    return {};
  }

 private:
  // Empty if there is neither a note nor help.
  std::string text_for(std::string_view name, std::string_view help) {
    const auto note = std::ranges::find(notes_, name, &Block::head);
    if (note == notes_.end()) return as_sentence(help);
    used_.insert(&*note);
    return note->text();
  }

  void write_own(const Command& command) {
    std::map<Support, Texts> undescribed;
    std::string_view group;
    for (const OptionEntry& option : command.options) {
      if (std::ranges::any_of(command.options, [&](auto& main) { return is_spelling_of(option, main); }))
        continue;
      const std::string text = text_for(option.name(), option.help);
      if (text.empty()) {
        undescribed[option.support].push_back(names_in_short(option));
        continue;
      }
      if (!option.group.empty() && std::exchange(group, option.group) != option.group)
        roff_.subsection(group);
      roff_.item(option_tag(option, command.dialect), text + remarks(option, command));
    }
    if (!undescribed.empty()) roff_.subsection("Slurm's other options");
    for (const auto& [support, names] : undescribed)
      roff_.paragraph(fmt::format("{} {}.", caption(support), join(names, ", ")));
  }

  static std::string names_in_short(const OptionEntry& option) {
    const bool has_both = option.short_name != 0 && !option.long_name.empty();
    return typed(option.name()) + (has_both ? fmt::format(" (`-{}`)", option.short_name) : "");
  }

  static std::string remarks(const OptionEntry& option, const Command& command) {
    Texts spellings;
    for (const OptionEntry& other : command.options) {
      if (is_spelling_of(other, option)) spellings.push_back(other.name());
    }
    std::string text = spellings.empty() ? "" : " Also spelt " + typed_list(spellings) + '.';
    if (!option.variables.empty()) text += " Variable: " + typed_list(option.variables, " or ") + '.';
    return text;
  }

  static std::string_view caption(Support support) {
    switch (support) {
      case Support::always_so: return "These ask for what allot does anyway, and so change nothing:";
      case Support::no_effect:
        return "These are accepted and have no effect, as a warning on a terminal says:";
      case Support::refused: return "These are not supported, and are refused:";
      case Support::works: break;
    }
    return "These work too:";
  }

  Roff& roff_;
  Notes notes_;
  std::set<const Block*> used_;
};

std::string key_of(const Term& term) { return term.name.empty() ? std::string{'%', term.letter} : term.name; }

std::string term_tag(const Term& term) {
  const bool has_both = term.letter != 0 && !term.name.empty();
  return (has_both ? fmt::format("`%{}` ", term.letter) : "") + typed(key_of(term));
}

}  // namespace

void write_synopsis(Roff& roff, const Command& command, const std::string& words) {
  Texts forms;
  if (command.dialect == Command::Dialect::slurm) {
    forms = {typed(words) + ' ' + with_blanks_marked(command.synopsis)};
  } else if (words == "allot") {
    forms = {"`allot` {COMMAND} [{OPTIONS}] [{ARGUMENT}...]"};
  } else {
    add_forms(forms, command, words);
  }
  roff.synopsis(forms);
}

Result<> write_options(Roff& roff, const Command& command, const std::string& words, Notes notes) {
  OptionLists lists(roff, notes);
  lists.write(command, words);
  return lists.check_notes();
}

Result<> write_table(Roff& roff, const Terms& terms, Notes notes, std::string_view caption) {
  Terms rest = terms;
  for (const Block& note : notes) {
    const auto [names, arguments] = cut(note.head, '|');
    Texts tags;
    for (const std::string_view name : split(names, ' ')) {
      const auto term = std::ranges::find(terms, name, key_of);
      if (term == terms.end()) return fail(fmt::format("the table has no {}", name));
      tags.push_back(term_tag(*term));
      std::erase_if(rest, [&](const Term& other) { return key_of(other) == name; });
    }
    roff.item(join(tags, ", ").append(arguments.value_or("")), note.text());
  }
  Texts tags;
  for (const Term& term : rest) tags.push_back(term_tag(term));
  if (!tags.empty()) roff.paragraph(fmt::format("{} {}.", caption, join(tags, ", ")));
  return {};
}

void write_subcommands(Roff& roff, const Command& command) {
  for (const Command& child : command.children)
    roff.item(fmt::format("`{}-{}`(1)", command.name, child.name), as_sentence(child.summary));
}

void write_reasons(Roff& roff) {
  for (const ReasonText& reason : reason_texts())
    roff.item(typed_list(reason.codes), fmt::format("{} {}", reason.meaning, reason.remedy));
}

std::string as_phrase(std::string_view sentence) {
  if (sentence.ends_with('.')) sentence.remove_suffix(1);
  return to_lower(sentence.substr(0, 1)).append(sentence.substr(sentence.empty() ? 0 : 1));
}

std::string as_sentence(std::string_view phrase) {
  if (phrase.empty()) return {};
  return to_upper(phrase.substr(0, 1)).append(phrase.substr(1)).append(phrase.ends_with('.') ? "" : ".");
}

}  // namespace allot::cli::manual
