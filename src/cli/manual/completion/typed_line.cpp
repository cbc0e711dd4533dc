#include "cli/manual/completion/typed_line.h"

#include <utility>

namespace allot::cli::manual {
namespace {

class Splitter {
 public:
  explicit Splitter(std::string_view breaks) : breaks_(breaks) {}

  void take(char c) {
    if (std::exchange(escaped_, false)) {
      if (c != '\n') add(c);
    } else if (c == '\\' && quote_ != '\'') {
      escaped_ = true;
    } else if (quote_ == 0) {
      take_unquoted(c);
    } else if (c == quote_) {
      quote_ = 0;
    } else {
      add(c);
    }
  }

  TypedLine finish() && {
    line_.in_quotes = quote_ != 0;
    if (line_.in_quotes) line_.kept_bytes = quote_at_;
    return std::move(line_);
  }

 private:
  void add(char c) {
    line_.current += c;
    begun_ = true;
  }

  void take_unquoted(char c) {
    if (c == '\'' || c == '"') {
      quote_ = c;
      quote_at_ = line_.current.size();
      begun_ = true;
    } else if (c == ' ' || c == '\t' || c == '\n') {
      end_word();
    } else if (c == '<' || c == '>') {
      end_word();
      line_.after_redirection = true;
    } else {
      add(c);
      if (breaks_.find(c) != std::string_view::npos) line_.kept_bytes = line_.current.size();
    }
  }

  void end_word() {
    if (!std::exchange(begun_, false)) return;
    std::string word = std::exchange(line_.current, {});
    if (!std::exchange(line_.after_redirection, false)) line_.before.push_back(std::move(word));
    line_.kept_bytes = 0;
  }

  std::string_view breaks_;
  TypedLine line_;
  char quote_ = 0;
  std::size_t quote_at_ = 0;
  bool escaped_ = false;
  bool begun_ = false;
};

}  // namespace

TypedLine split_typed(std::string_view line, std::string_view breaks) {
  Splitter splitter(breaks);
  for (const char c : line) splitter.take(c);
  return std::move(splitter).finish();
}

}  // namespace allot::cli::manual
