#include "cli/allot/line/parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>

#include "base/text/strings.h"
#include "cli/common/console.h"

namespace allot::cli {
namespace {

using Path = std::vector<const Subcommand*>;  // from the root inwards

void add_parameter(CLI::App& app, const Parameter& parameter) {
  const std::string names(parameter.names);
  const std::string help(parameter.help);
  const auto take = [&parameter](const std::string& text) {
    const auto done = parameter.action(text);
    if (!done) throw CLI::ValidationError(std::string(parameter.names), done.error().message);
  };
  if (parameter.argument.kind == OptionArgument::Kind::none) {
    app.add_flag_callback(names, [take] { take({}); }, help);
    return;
  }
  const bool is_operand = names.find('-') == std::string::npos;
  CLI::Option* option = nullptr;
  if (parameter.times == Parameter::Times::any) {
    const auto take_all = [take](const std::vector<std::string>& texts) {
      std::ranges::for_each(texts, take);
    };
    option = app.add_option_function<std::vector<std::string>>(names, take_all, help);
    option->allow_extra_args(is_operand);
  } else {
    option = app.add_option_function<std::string>(names, take, help);
    if (!is_operand) option->take_last();
  }
  option->type_name(std::string(parameter.argument.name));
  option->required(parameter.times == Parameter::Times::exactly_once);
}

void add_table(CLI::App& app, const Subcommand& table) {
  for (const Parameter& parameter : table.parameters) add_parameter(app, parameter);
  for (const Subcommand& child : table.children)
    add_table(*app.add_subcommand(std::string(child.name), std::string(child.summary)), child);
  app.footer(std::string(table.footer));  // last, or the children would inherit it
}

Path named_path(const CLI::App& root_app, const Subcommand& root) {
  Path path{&root};
  for (const CLI::App* app = &root_app; !app->get_subcommands().empty();) {
    app = app->get_subcommands().front();
    path.push_back(&*std::ranges::find(path.back()->children, app->get_name(), &Subcommand::name));
  }
  return path;
}

Result<> check_path(const Path& path, const Common& common) {
  if (common.command && !path.back()->takes_command) return fail("only `allot up` takes a command after --");
  if (common.command && common.command->empty()) return fail("no command follows --");
  for (const Subcommand* named : path) {
    if (named->check) ALLOT_TRY(named->check());
  }
  if (path.size() > 1 && !path.back()->run) return fail(std::string(path.back()->usage));
  return {};
}

std::string names_of_children(const Subcommand& parent) {
  std::string text;
  for (const Subcommand& child : parent.children) {
    if (!text.empty()) text += &child == &parent.children.back() ? " and " : ", ";
    text += child.name;
  }
  return text;
}

std::string advice_for_extras(const std::vector<std::string>& extras, const Path& path) {
  const std::string word = printable(extras.empty() ? "" : extras.front());
  if (word.starts_with('-')) return "unknown option " + word + "; --help lists the options";
  if (path.size() == 1)
    return "unknown command '" + word + "'; the commands are " + names_of_children(*path[0]);
  const Subcommand& named = *path[1];
  if (named.takes_command)
    return "a command goes after --, as in `allot " + std::string(named.name) + " -- " + word + "`";
  return named.usage.empty() ? "unexpected argument '" + word + "'" : std::string(named.usage);
}

tl::unexpected<Exit> refuse(std::string_view message) {
  print_error(message);
  return tl::make_unexpected(Exit{kUsageStatus});
}

}  // namespace

Result<const Subcommand*, Exit> parse_subcommand(const Subcommand& root, Common& common, int argc,
                                                 char** argv) {
  CLI::App app{std::string(root.summary), std::string(root.name)};
  app.require_subcommand(0, 1);
  add_table(app, root);

  if (argc == 2 && argv[1] == std::string_view{"help"})
    return tl::make_unexpected(Exit{app.exit(CLI::CallForHelp{})});
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  if (dashes != end) common.command.emplace(dashes + 1, end);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::Success& request) {
    return tl::make_unexpected(Exit{app.exit(request)});
  } catch (const CLI::ExtrasError&) {
    return refuse(advice_for_extras(app.remaining(true), named_path(app, root)));
  } catch (const CLI::ParseError& error) {
    return refuse(error.what());
  }

  const Path path = named_path(app, root);
  if (const auto checked = check_path(path, common); !checked) return refuse(checked.error().message);
  if (path.size() > 1 || common.wants_version) return path.back();
  std::fputs(app.help().c_str(), stderr);
  return tl::make_unexpected(Exit{kUsageStatus});
}

}  // namespace allot::cli
