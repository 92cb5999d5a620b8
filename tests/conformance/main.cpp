// conformance DIR: runs every case in DIR's *.jsonl files, on each instruction set of the machine.
// docs/primitives.md describes the cases.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <set>

#include "case.h"

namespace molweave::conformance {
namespace {

using Json = nlohmann::json;

// The cases, all flagged reference_quirk, where molweave differs on purpose.
std::optional<std::string_view> reason_to_skip(const Json& test) {
  constexpr std::string_view kNan = "the reference drops NaN, depending on its position";
  constexpr std::string_view kInfinity =
      "the reference turns an infinite extreme into a finite one";
  static const std::map<std::string, std::string_view> kReasons = {
      {"weave_gather/gaussian_underflow", "the reference gives NaN for large features"},
      {"segment_max/nan", kNan},
      {"segment_min/nan", kNan},
      {"unsorted_segment_max/nan", kNan},
      {"unsorted_segment_min/nan", kNan},
      {"unsorted_segment_max/infinities", kInfinity},
      {"unsorted_segment_min/infinities", kInfinity}};
  const auto found = kReasons.find(test.at("name"));
  if (found == kReasons.end() || test.value("flag", "") != "reference_quirk") return std::nullopt;
  return found->second;
}

Tensor tensor_from(const Json& json) {
  static const std::map<std::string, DType> kTypes = {{"float32", DType::kF32},
                                                      {"float64", DType::kF64},
                                                      {"int32", DType::kI32},
                                                      {"int64", DType::kI64},
                                                      {"bool", DType::kBool}};
  const DType dtype = kTypes.at(json.at("dtype"));
  const Shape shape = json.at("shape");
  if (dtype == DType::kI64) return tensor<Index>(json.at("data").get<std::vector<Index>>(), shape);
  std::vector<double> values;
  for (const Json& value : json.at("data")) {
    values.push_back(value.is_string() ? std::stod(value.get<std::string>()) : value.get<double>());
  }
  return cast(tensor<double>(values, shape), dtype);
}

Arguments arguments_of(const Json& test) {
  Arguments arguments;
  for (const auto& [name, json] : test.at("inputs").items())
    arguments.inputs[name] = tensor_from(json);
  for (const auto& [name, json] : test.at("attrs").items()) {
    if (json.is_string()) arguments.words[name] = json;
    if (json.is_number()) arguments.reals[name] = json;
    if (json.is_null() || json.is_string() || json.is_number_float()) continue;
    std::vector<Index>& values = arguments.attributes[name];
    for (const Json& value : json)
      values.push_back(value.is_boolean() ? Index{value.get<bool>()} : value.get<Index>());
  }
  return arguments;
}

struct Mismatch : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void compare(const std::string& name, const Tensor& actual, const Tensor& expected,
             const Json& test) {
  const DType dtype = expected.dtype();
  if (actual.dtype() != dtype || actual.shape() != expected.shape()) {
    throw Mismatch(fmt::format("{} is {}{}; expected {}{}", name, to_string(actual.dtype()),
                               to_string(actual.shape()), to_string(dtype),
                               to_string(expected.shape())));
  }
  const bool exact = dtype != DType::kF32 && dtype != DType::kF64;
  const double rtol = test.value("rtol", dtype == DType::kF32 ? 1e-5 : 1e-9);
  const double atol = test.value("atol", dtype == DType::kF32 ? 1e-6 : 1e-12);
  const auto compare_as = [&]<class T>(T) {
    const Tensor ours = cast(actual, kDTypeOf<T>);
    const Tensor theirs = cast(expected, kDTypeOf<T>);
    for (Index i = 0; i < ours.size(); ++i) {
      const T a = ours.values<T>()[i];
      const T b = theirs.values<T>()[i];
      if (a == b || (std::isnan(a) && std::isnan(b))) continue;
      if (!exact && std::isfinite(b) && std::abs(a - b) <= atol + rtol * std::abs(b)) continue;
      throw Mismatch(fmt::format("element {} of {} is {}; expected {}", i, name, a, b));
    }
  };
  exact ? compare_as(Index{}) : compare_as(double{});
}

void check_results(const Adapter& op, const Json& test) {
  Arguments arguments = arguments_of(test);
  const Json grads = test.value("grads", Json::object());
  Tape tape;
  for (const auto& [name, json] : grads.items())
    arguments.inputs[name] = tape.watch(arguments[name]);
  const NamedTensors outputs = op(arguments);
  for (const auto& [name, json] : test.at("outputs").items())
    compare(name, outputs.at(name), tensor_from(json), test);
  if (grads.empty()) return;

  std::vector<Tensor> terms;
  for (const auto& [name, json] : test.at("cotangents").items()) {
    terms.push_back(reshape(sum(outputs.at(name) * tensor_from(json)), {1}));
  }
  for (const auto& [name, json] : grads.items()) {
    compare("the gradient of " + name, tape.gradients(concat(terms, 0), {arguments[name]}).front(),
            tensor_from(json), test);
  }
}

std::string kind_of(const InvalidArgument& error) {
  if (dynamic_cast<const ShapeError*>(&error) != nullptr) return "shape";
  if (dynamic_cast<const RangeError*>(&error) != nullptr) return "range";
  return dynamic_cast<const OrderError*>(&error) != nullptr ? "order" : "value";
}

void check_error(const Adapter& op, const Json& test) {
  const Arguments arguments = arguments_of(test);
  const std::string expected = test.at("error");
  try {
    op(arguments);
  } catch (const InvalidArgument& error) {
    if (kind_of(error) == expected) return;
    throw Mismatch(
        fmt::format("a {} error, not a {} error: {}", kind_of(error), expected, error.what()));
  }
  throw Mismatch(fmt::format("no {} error", expected));
}

// Empty if the case passes.
std::string failure_of(const Json& test, const Adapters& adapters) {
  const auto found = adapters.find(test.at("op"));
  if (found == adapters.end()) return "unknown op";
  try {
    for (const std::string_view set : instruction_sets()) {
      use_instruction_set(set);
      test.contains("error") ? check_error(found->second, test)
                             : check_results(found->second, test);
    }
    return "";
  } catch (const std::exception& error) {
    return fmt::format("{} ({})", error.what(), instruction_set());
  }
}

int run(const std::filesystem::path& folder) {
  Adapters adapters;
  for (const auto some :
       {primitive_adapters, molecule_adapters, optimizer_adapters, sequence_adapters})
    adapters.merge(some());
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".jsonl") files.insert(entry.path());
  }
  Index passed = 0;
  Index failed = 0;
  Index skipped = 0;
  for (const auto& path : files) {
    std::ifstream file(path);
    for (std::string line; std::getline(file >> std::ws, line);) {
      const Json test = Json::parse(line);
      const std::string failure = failure_of(test, adapters);
      const std::optional<std::string_view> reason = reason_to_skip(test);
      ++(failure.empty() ? passed : reason ? skipped : failed);
      if (failure.empty()) continue;
      fmt::print("{} {}: {}\n", reason ? "skipped" : "FAILED", test.at("name").get<std::string>(),
                 reason.value_or(failure));
    }
  }
  fmt::print("{} passed, {} failed, {} skipped\n", passed, failed, skipped);
  return failed == 0 && passed > 0 ? 0 : 1;
}

}  // namespace
}  // namespace molweave::conformance

int main(int argc, char** argv) {
  if (argc != 2) return fmt::print(stderr, "usage: conformance DIR\n"), 2;
  try {
    return molweave::conformance::run(argv[1]);
  } catch (const std::exception& error) {
    return fmt::print(stderr, "conformance: {}\n", error.what()), 1;
  }
}
