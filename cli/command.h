// How a subcommand declares its flags. CLI11 stays behind this, in one source file.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "console.h"
#include "molweave/core/index.h"

namespace CLI {
class App;
}

namespace molweave::cli {

/// Values are written to the variables given, whose present values are the defaults. Help shows
/// them, unless its text ends in brackets of its own.
class Command {
 public:
  explicit Command(CLI::App& app);

  void describe(const std::string& summary, const std::string& examples);
  CLI::App& parser() const { return app_; }
  /// CLI11 would reflow the examples if they were its footer.
  std::string help(const std::string& parent) const;
  /// Sets the heading that later flags are listed under, and returns the one before.
  std::string group(const std::string& heading) { return std::exchange(group_, heading); }

  /// A positional argument if `name` has no dash.
  void required(const std::string& name, std::string& value, const std::string& help);
  void required(const std::string& name, std::vector<std::string>& values, const std::string& help);
  void flag(const std::string& name, const std::function<void()>& given, const std::string& help);
  void flag(const std::string& name, bool& value, const std::string& help);
  void text(const std::string& name, const std::string& kind, std::string& value,
            const std::string& help);
  void columns(const std::string& name, std::vector<std::string>& values, const std::string& help,
               const std::string& kind = "COLUMN");
  void integer(const std::string& name, Index& value, Index lowest, Index highest,
               const std::string& help);
  void integer(const std::string& name, std::optional<Index>& value, Index lowest, Index highest,
               const std::string& help);
  void number(const std::string& name, double& value, double lowest, double highest,
              const std::string& help);
  void numbers(const std::string& name, std::vector<double>& values, const std::string& help);

  template <class Value>
  void choice(const std::string& name, Value& value,
              const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
    std::vector<std::string> words;
    std::string preset;
    for (const auto& [word, meaning] : choices) {
      words.push_back(word);
      if (meaning == value) preset = word;
    }
    choose(name, words, preset, help,
           [&value, choices](std::size_t i) { value = choices[i].second; });
  }

  /// Flags take effect in the order of their declaration, so `chosen` may set later ones' defaults.
  void choose(const std::string& name, const std::vector<std::string>& words,
              const std::string& preset, const std::string& help,
              const std::function<void(std::size_t)>& chosen);
  /// The two flags may not be given together.
  void exclusive(const std::string& first, const std::string& second);

 private:
  CLI::App& app_;
  std::string group_;
  std::string examples_;
};

/// Runs a subcommand whose flags have been read. Reports failure by throwing.
using Action = std::function<void(Console&)>;

/// One whose action is empty only groups others: "embed train" belongs to "embed", and follows it.
struct Subcommand {
  std::string name;
  Action (*declare)(Command&);
};

/// Reads the command line and runs the subcommand that it names. Returns the exit status.
int run(int argc, const char* const* argv, const std::vector<Subcommand>& subcommands);

}  // namespace molweave::cli
