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
  std::map<std::string, double> reals;  // Every attribute that is a number.
  std::map<std::string, std::string> words;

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

inline NamedTensors output(const Tensor& x) { return {{"output", x}}; }

inline NamedTensors output(const SparseTensor& x, const std::string& prefix = "") {
  return {{prefix + "indices", x.indices()},
          {prefix + "values", x.values()},
          {prefix + "dense_shape", tensor<Index>(x.dense_shape())}};
}

Adapters primitive_adapters();
Adapters molecule_adapters();
Adapters optimizer_adapters();
Adapters sequence_adapters();

}  // namespace molweave::conformance
