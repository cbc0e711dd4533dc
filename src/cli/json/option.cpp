#include "cli/json/option.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/text/strings.h"
#include "cli/common/console.h"

namespace allot::cli::json {
namespace {

enum class Wish : std::uint8_t { text, json, list_of_versions };

OptionAction stores_wish(Wish& wish) {
  return [&wish](std::string_view name) -> Result<> {
    const std::string_view version = *cut(kSchema, '/').second;
    if (name.data() == nullptr || name == version || name == kSchema || name == "latest") {
      wish = Wish::json;
    } else if (name == "list") {
      wish = Wish::list_of_versions;
    } else {
      return fail(
          fmt::format("--json={} is not supported; the only version is {}", printable(name), version));
    }
    return {};
  };
}

bool is_among(std::initializer_list<std::string_view> names, const Option& option) {
  return option.long_name != nullptr &&
         std::find(names.begin(), names.end(), option.long_name) != names.end();
}

// A variable is set once for all commands, so its option is no mistake.
void note_when_typed(Option& option, std::vector<std::string_view>& typed) {
  if (option.variable != nullptr && std::getenv(option.variable) != nullptr) return;
  option.action = [&typed, name = option.long_name, act = std::move(option.action)](std::string_view value) {
    typed.emplace_back(name);
    return act(value);
  };
}

}  // namespace

CommandLine with_option(CommandLine line) {
  line.options.push_back({0, "json", may_take("VERSION", "latest list"), "print JSON in Slurm's schema"});
  return line;
}

Result<std::vector<std::string>, Exit> parse_with_json(CommandLine line,
                                                       std::initializer_list<std::string_view> text_only,
                                                       std::optional<Request>& request, int argc,
                                                       char** argv) {
  Request typed{{argv, argv + argc}};  // before getopt_long reorders it
  Wish wish = Wish::text;
  std::vector<std::string_view> idle;
  for (Option& option : line.options) {
    if (is_among(text_only, option)) note_when_typed(option, idle);
  }
  line = with_option(std::move(line));
  line.options.back().action = stores_wish(wish);

  auto operands = parse_command_line(line, argc, argv);
  if (!operands || wish == Wish::text) return operands;
  if (wish == Wish::list_of_versions) {
    print_bare_error("Possible data_parser plugins:");
    print(std::string(kSchema) + '\n');
    return tl::make_unexpected(Exit{0});
  }
  for (const std::string_view name : idle) print_warning(fmt::format("--{} has no effect with --json", name));
  request = std::move(typed);
  return operands;
}

}  // namespace allot::cli::json
