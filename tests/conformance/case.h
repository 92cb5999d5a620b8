// One conformance case, as an op's adapter sees it.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "molweave/core/core.h"

namespace molweave::conformance {

using NamedTensors = std::map<std::string, Tensor>;

struct Arguments {
  NamedTensors inputs;
  /// Integers, booleans and lists of integers, all as lists.
  std::map<std::string, std::vector<Index>> attributes;

  const Tensor& operator[](const std::string& name) const { return inputs.at(name); }

  std::optional<Index> optional(const std::string& name) const {
    return attributes.contains(name) ? std::optional(attributes.at(name).at(0)) : std::nullopt;
  }
  Index integer(const std::string& name) const { return attributes.at(name).at(0); }
  bool flag(const std::string& name, bool preset = false) const {
    return optional(name).value_or(preset ? 1 : 0) != 0;
  }
};

/// Calls an op through the public API, and names its results as the cases do.
using Adapter = std::function<NamedTensors(const Arguments&)>;
using Adapters = std::map<std::string, Adapter>;

Adapters primitive_adapters();

}  // namespace molweave::conformance
