#include "command.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "molweave/chem/parse.h"
#include "molweave/core/error.h"
#include "molweave/core/runtime.h"
#include "molweave/io/detail/cell_text.h"

namespace molweave::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

// Numbers are read here: CLI11 would take "010" for 8 and accept "nan".
template <class Number, class Holder>
CLI::Option* add_number(CLI::App& app, const std::string& name, Holder& value, Number lowest,
                        Number highest, const std::string& help) {
  const auto read = [&value, name, lowest, highest](const std::string& text) {
    const std::optional<double> number = detail::parse_number(text);
    if (!number || *number < static_cast<double>(lowest) ||
        *number > static_cast<double>(highest) ||
        static_cast<double>(static_cast<Number>(*number)) != *number) {
      throw CLI::ValidationError(
          name, fmt::format("\"{}\" is not a {}number from {} to {}", text,
                            std::is_integral_v<Number> ? "whole " : "", lowest, highest));
    }
    value = static_cast<Number>(*number);
  };
  const std::string text =
      help.ends_with(']') ? help
                          : fmt::format("{} [{}]", help, std::optional<Number>(value).value_or(0));
  return app.add_option_function<std::string>(name, read, text)
      ->type_name(std::is_integral_v<Number> ? "N" : "X");
}

int fail_with(int status, std::string_view message) {
  fmt::print(stderr, "molweave: error: {}\n", message);
  return status;
}

int run_action(const Action& action, Index threads, bool quiet) {
  try {
    Console console(quiet);
    with_threads(static_cast<int>(threads), [&] { action(console); });
    return 0;
  } catch (const LimitError& error) {
    return fail_with(kFailure, error.what());
  } catch (const InvalidArgument& error) {
    return fail_with(kWrongUsage, error.what());
  } catch (const std::bad_alloc&) {
    return fail_with(kFailure, "out of memory");
  } catch (const std::exception& error) {
    return fail_with(kFailure, error.what());
  }
}

}  // namespace

Command::Command(CLI::App& app) : app_(app), group_(app.option_defaults()->get_group()) {}

void Command::describe(const std::string& summary, const std::string& examples) {
  app_.description(summary);
  examples_ = examples;
}

std::string Command::help(const std::string& parent) const {
  return fmt::format("{}\n\nExamples:\n{}\n", detail::trimmed(app_.help(parent)), examples_);
}

void Command::required(const std::string& name, std::string& value, const std::string& help) {
  app_.add_option(name, value, help)->required()->type_name(name.starts_with('-') ? "FILE" : "");
}

void Command::required(const std::string& name, std::vector<std::string>& values,
                       const std::string& help) {
  app_.add_option(name, values, help)->required()->type_name("");
}

void Command::flag(const std::string& name, const std::function<void()>& given,
                   const std::string& help) {
  app_.add_flag_callback(name, given, help)->group(group_);
}

void Command::integer(const std::string& name, std::optional<Index>& value, Index lowest,
                      Index highest, const std::string& help) {
  add_number(app_, name, value, lowest, highest, help)->group(group_);
}

void Command::flag(const std::string& name, bool& value, const std::string& help) {
  app_.add_flag(name, value, help)->group(group_);
}

void Command::text(const std::string& name, const std::string& kind, std::string& value,
                   const std::string& help) {
  app_.add_option(name, value, help)->type_name(kind)->group(group_);
}

void Command::columns(const std::string& name, std::vector<std::string>& values,
                      const std::string& help, const std::string& kind) {
  app_.add_option(name, values, help)->type_name(kind)->group(group_);
}

void Command::integer(const std::string& name, Index& value, Index lowest, Index highest,
                      const std::string& help) {
  add_number(app_, name, value, lowest, highest, help)->group(group_);
}

void Command::number(const std::string& name, double& value, double lowest, double highest,
                     const std::string& help) {
  add_number(app_, name, value, lowest, highest, help)->group(group_);
}

void Command::numbers(const std::string& name, std::vector<double>& values,
                      const std::string& help) {
  app_.add_option(name, values, help)
      ->expected(static_cast<int>(values.size()))
      ->type_name("X")
      ->group(group_);
}

void Command::choose(const std::string& name, const std::vector<std::string>& words,
                     const std::string& preset, const std::string& help,
                     const std::function<void(std::size_t)>& chosen) {
  const std::string listed = CLI::detail::join(words, "|");
  const auto read = [=](const std::string& word) {
    const auto found = std::find(words.begin(), words.end(), word);
    if (found == words.end()) {
      throw CLI::ValidationError(name, fmt::format("\"{}\" is not one of {}", word, listed));
    }
    chosen(found - words.begin());
  };
  app_.add_option_function<std::string>(name, read,
                                        preset.empty() ? help : help + " [" + preset + "]")
      ->type_name(listed)
      ->group(group_);
}

void Command::exclusive(const std::string& first, const std::string& second) {
  app_.get_option(first)->excludes(second);
}

int run(int argc, const char* const* argv, const std::vector<Subcommand>& subcommands) {
  CLI::App app("", "molweave");
  Command program(app);
  program.describe("Graph neural networks on molecules.",
                   "  molweave train assay.csv -o model.mw\n"
                   "  molweave predict model.mw library.smi -o predictions.csv\n"
                   "  molweave train --help");
  app.set_version_flag("--version", fmt::format("molweave {} (RDKit {}, {})", version(),
                                                rdkit_version(), instruction_set()));
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(36);

  Index threads = thread_count();
  bool quiet = false;
  std::map<std::string, Command> commands = {{"molweave", program}};
  std::map<std::string, Action> actions;
  const auto parent_of = [](const std::string& path) { return path.substr(0, path.rfind(' ')); };
  for (const auto& [name, declare] : subcommands) {
    const std::string path = "molweave " + name;
    CLI::App& parser =
        *commands.at(parent_of(path)).parser().add_subcommand(path.substr(path.rfind(' ') + 1));
    actions[path] = declare(commands.emplace(path, parser).first->second);
    if (!actions[path]) continue;
    Command common(parser);
    common.integer("--threads", threads, 1, 1024, "Threads to use");
    common.flag("-q,--quiet", quiet, "No progress or messages, only results and errors");
  }

  const auto chosen = [&] {
    std::string path = "molweave";
    for (const CLI::App* at = &app; !at->get_subcommands().empty();) {
      at = at->get_subcommands().front();
      path.append(" ").append(at->get_name());
    }
    return path;
  };
  const auto help = [&] {
    return commands.at(chosen()).help(chosen() == "molweave" ? "" : parent_of(chosen()));
  };
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", help());
    return 0;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return fail_with(kWrongUsage, fmt::format("{}\nSee \"{} --help\".", error.what(), chosen()));
  }
  if (!actions[chosen()]) {
    fmt::print(stderr, "{}", help());
    return kWrongUsage;
  }
  return run_action(actions.at(chosen()), threads, quiet);
}

}  // namespace molweave::cli
