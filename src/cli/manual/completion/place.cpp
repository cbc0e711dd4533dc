#include "cli/manual/completion/place.h"

#include <algorithm>

#include "base/text/strings.h"
#include "cli/manual/catalogue.h"
#include "words/slurm_words.h"

namespace allot::cli::manual {
namespace {

using Kind = OptionArgument::Kind;

constexpr std::string_view kSignals = "HUP INT QUIT ABRT KILL USR1 USR2 ALRM TERM CONT STOP TSTP URG XCPU";

bool is_path(Offer offer) {
  return offer == Offer::files || offer == Offer::folders || offer == Offer::programs ||
         offer == Offer::recent_jobs_or_files;
}

bool is_key(const Command& word) { return word.name.ends_with('='); }

// Follows the finished words through the tables.
class Reader {
 public:
  explicit Reader(const Command& program) : program_(program) { enter(program); }

  void take(std::string_view word) {
    if (std::exchange(awaited_, nullptr) != nullptr) return;
    if (word == "--" && !options_ended_) {
      options_ended_ = true;
      if (at_->takes_command)
        operands_ = {{takes({}, Offer::programs)}, {takes({}, Offer::files), {}, false, true}};
    } else if (word.size() > 1 && word.starts_with('-') && !options_ended_) {
      const auto [option, value_at] = option_in(word);
      if (option != nullptr && !value_at && option->argument.kind == Kind::required) awaited_ = option;
    } else if (const Command* child = child_named(word); child == nullptr) {
      ++operands_given_;
      options_ended_ = options_ended_ || options_end_at_operand_;
    } else if (!child->is_setting) {
      enter(*child);
    }
  }

  [[nodiscard]] Place place_for(std::string_view word) const {
    if (awaited_ != nullptr) return value_place(awaited_->argument, word, 0);
    if (word.starts_with('-') && !options_ended_) {
      const auto [option, value_at] = option_in(word);
      return value_at ? value_place(option->argument, word, *value_at)
                      : Place{.candidates = options_for(word)};
    }
    if (const Command* child = child_named(word); child != nullptr && is_key(*child)) {
      Place place = value_place(takes({}, child->value), word, word.find('=') + 1);
      for (const std::string& value : child->values) place.candidates.push_back({value});
      return place;
    }
    Place place = value_place(next_operand(), word, 0);
    if (place.lead_bytes > 0) return place;
    for (const Command& child : at_->children)
      place.candidates.push_back({child.name, std::string(child.summary)});
    return place;
  }

 private:
  struct OptionInWord {
    const OptionEntry* option = nullptr;
    std::optional<std::size_t> value_at;
  };

  [[nodiscard]] bool is_slurms() const { return program_.dialect == Command::Dialect::slurm; }

  void enter(const Command& command) {
    at_ = &command;
    operands_ = command.operands;
    operands_given_ = 0;
    if (is_slurms() && &command != &program_) return;
    options_ = command.options;
    options_end_at_operand_ = command.options_end_at_operand;
    if (!command.takes_words_of_sbatch) return;
    const Command sbatch = describe_sbatch();
    options_.insert(options_.end(), sbatch.options.begin(), sbatch.options.end());
    operands_ = sbatch.operands;
    options_end_at_operand_ = true;
  }

  // By its whole name, or else by the start of it where that is allowed.
  [[nodiscard]] const Command* child_named(std::string_view word) const {
    const auto [name, value] = cut(word, '=');
    const Command* shortened = nullptr;
    for (const Command& child : at_->children) {
      if (name.empty() || is_key(child) != value.has_value()) continue;
      if (equals_ignoring_case(cut(child.name, '=').first, name)) return &child;
      if (shortened == nullptr && is_slurms() && starts_with_ignoring_case(child.name, name))
        shortened = &child;
    }
    return shortened;
  }

  [[nodiscard]] const OptionEntry* long_option(std::string_view name) const {
    auto found = std::ranges::find(options_, name, &OptionEntry::long_name);
    if (found == options_.end() && !name.empty())
      found =
          std::ranges::find_if(options_, [&](auto& option) { return option.long_name.starts_with(name); });
    return found != options_.end() ? &*found : nullptr;
  }

  // Of "-lp", the first that takes a value.
  [[nodiscard]] OptionInWord option_in(std::string_view word) const {
    if (word.starts_with("--")) {
      const auto [name, value] = cut(word.substr(2), '=');
      const OptionEntry* option = long_option(name);
      if (option == nullptr || !value) return {option};
      return {option, word.size() - value->size()};
    }
    for (std::size_t at = 1; at < word.size(); ++at) {
      const auto option = std::ranges::find(options_, word[at], &OptionEntry::short_name);
      if (option == options_.end() || option->argument.kind == Kind::none) continue;
      return {&*option, at + 1 < word.size() ? std::optional{at + 1} : std::nullopt};
    }
    return {};
  }

  // Those that the help leaves out are offered only if none of the others fits.
  [[nodiscard]] Candidates options_for(std::string_view word) const {
    Candidates listed;
    Candidates others;
    for (const OptionEntry& option : options_) {
      // The shell would not expand the ~ of "--chdir=~/run".
      const bool joins =
          is_slurms() && option.argument.kind == Kind::required && !is_path(option.argument.offer);
      if (word.size() == 2 && word[1] == option.short_name) return {{std::string(word)}};
      if (option.long_name.empty() || !option.name().starts_with(word)) continue;
      const bool is_listed = !option.help.empty() || option.name() == word;
      (is_listed ? listed : others).push_back({option.name() + (joins ? "=" : ""), std::string(option.help)});
    }
    return listed.empty() ? others : listed;
  }

  [[nodiscard]] OptionArgument next_operand() const {
    if (operands_given_ < operands_.size()) return operands_[operands_given_].argument;
    return !operands_.empty() && operands_.back().repeats ? operands_.back().argument : OptionArgument{};
  }

  [[nodiscard]] std::vector<std::string> fixed_values(Offer offer) const {
    std::vector<std::string> values;
    const auto add = [&](std::string_view list, char separator) {
      for (const std::string_view value : split(list, separator)) values.emplace_back(value);
    };
    if (offer == Offer::job_states) add(all_state_names(), ',');
    if (offer == Offer::signals) add(kSignals, ' ');
    if (offer == Offer::fields || offer == Offer::node_states) {
      const auto table = program_.tables.find(offer == Offer::fields ? kFields : kNodeStates);
      if (table == program_.tables.end()) return values;
      for (const Term& term : table->second) add(term.name, ' ');
    }
    return values;
  }

  [[nodiscard]] Place value_place(const OptionArgument& argument, std::string_view word,
                                  std::size_t start) const {
    Place place{.lead_bytes = start, .offer = argument.offer};
    for (std::string& value : fixed_values(argument.offer)) place.candidates.push_back({std::move(value)});
    for (const std::string_view value : split(argument.words, ' '))
      place.candidates.push_back({std::string(value)});
    if (is_path(argument.offer)) return place;

    // Only the last item of a list is completed. One such as "afterok:12" is a word, and then jobs.
    const bool has_conditions = argument.words.ends_with(':');
    const std::string_view separators = argument.offer == Offer::features ? ",&|[("
                                        : has_conditions                  ? ",?:"
                                                                          : ",";
    const std::size_t last = word.substr(start).find_last_of(separators);
    if (last != std::string_view::npos) place.lead_bytes += last + 1;
    if (!has_conditions) return place;
    if (word.substr(0, place.lead_bytes).ends_with(':')) return {place.lead_bytes, {}, argument.offer};
    return {place.lead_bytes, std::move(place.candidates)};
  }

  const Command& program_;
  const Command* at_ = nullptr;
  std::vector<OptionEntry> options_;
  std::vector<Operand> operands_;
  const OptionEntry* awaited_ = nullptr;  // the next word is its value
  std::size_t operands_given_ = 0;
  bool options_end_at_operand_ = false;
  bool options_ended_ = false;
};

}  // namespace

Place place_of(const Command& program, const TypedLine& line) {
  if (line.after_redirection) return {.offer = Offer::files};
  Reader reader(program);
  for (std::size_t at = 1; at < line.before.size(); ++at) reader.take(line.before[at]);
  return reader.place_for(line.current);
}

}  // namespace allot::cli::manual
