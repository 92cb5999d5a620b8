#include <cmath>

#include "support/tensors.h"

namespace molweave {
namespace {

struct UnaryCase {
  const char* name;
  Tensor (*op)(const Tensor&);
  double (*exact)(double);
};

void PrintTo(const UnaryCase& unary, std::ostream* out) { *out << unary.name; }

class Unary : public testing::TestWithParam<UnaryCase> {};

INSTANTIATE_TEST_SUITE_P(
    , Unary,
    testing::Values(UnaryCase{"exp", exp, [](double x) { return std::exp(x); }},
                    UnaryCase{"log", log, [](double x) { return std::log(x); }},
                    UnaryCase{"sqrt", sqrt, [](double x) { return std::sqrt(x); }},
                    UnaryCase{"tanh", tanh, [](double x) { return std::tanh(x); }},
                    UnaryCase{"sigmoid", sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }},
                    UnaryCase{"softplus", softplus,
                              [](double x) { return x > 50 ? x : std::log1p(std::exp(x)); }},
                    UnaryCase{"relu", relu, [](double x) { return x < 0 ? 0 : x; }}));

// Highway states errors of at most 4 units in the last place.
TEST_P(Unary, MatchesTheStandardLibraryEverywhere) {
  std::vector<double> inputs = {kNan, kInf, -kInf, 0,   1e-30, 1e-40, 88,   89,
                                200,  -200, 709,   800, -800,  1e30,  -1e30};
  for (const double x : to_doubles(noise({100}, 0) * 10.0)) inputs.push_back(x);
  for (const auto& [dtype, tolerance] : {std::pair(DType::kF32, 5e-7), {DType::kF64, 1e-15}}) {
    const Tensor x = cast(tensor<double>(inputs), dtype);
    std::vector<double> expected = to_doubles(x);
    std::ranges::transform(expected, expected.begin(), GetParam().exact);
    EXPECT_THAT(GetParam().op(x), TensorNear(cast(tensor<double>(expected), dtype), tolerance));
  }
}

TEST_P(Unary, GradientMatchesFiniteDifferences) {
  EXPECT_TRUE(gradient_matches(GetParam().op, tensor<double>({0.1, 0.7, 2.5})));
}

TEST_P(Unary, GivesAnElementTheSameBitsInAnyPlace) {
  const Tensor x = noise({37}, 1, DType::kF32) + 1.5;
  const Tensor all = GetParam().op(x);
  for (Index i = 0; i < x.size(); ++i) {
    EXPECT_THAT(GetParam().op(slice(x, 0, i, i + 1)), TensorEq(slice(all, 0, i, i + 1)));
  }
  EXPECT_TRUE(
      same_at_any_thread_count([] { return GetParam().op(noise({70'001}, 2, DType::kF32)); }));
}

TEST_P(Unary, TakesEmptyInputAndRejectsIntegers) {
  EXPECT_THAT(GetParam().op(zeros({0, 3})), TensorEq(zeros({0, 3})));
  EXPECT_FAILS(GetParam().op(tensor<Id>({1})), InvalidArgument, GetParam().name);
}

TEST(Relu, PassesNoGradientAtOrBelowZero) {
  EXPECT_THAT(gradient_of(relu, tensor<float>({-1, 0, 2})), TensorEq(tensor<float>({0, 0, 1})));
}

TEST(Binary, Broadcasts) {
  const Tensor column = tensor<float>({10, 20}, {2, 1});
  const Tensor row = tensor<float>({1, 2, 4});
  EXPECT_THAT(column + row, TensorEq(tensor<float>({11, 12, 14, 21, 22, 24}, {2, 3})));
  EXPECT_THAT(column - row, TensorEq(tensor<float>({9, 8, 6, 19, 18, 16}, {2, 3})));
  EXPECT_THAT(row * column, TensorEq(tensor<float>({10, 20, 40, 20, 40, 80}, {2, 3})));
  EXPECT_THAT(8.0 / -row, TensorEq(tensor<float>({-8, -4, -2})));
  EXPECT_THAT(zeros({0, 3}) + row, TensorEq(zeros({0, 3})));
}

TEST(Binary, GradientsMatchFiniteDifferencesInEveryBroadcast) {
  const auto all_four = [](const std::vector<Tensor>& x) {
    return (x[0] + x[1]) * (x[0] - x[1]) + x[0] / (x[1] + 3.0) + x[1] * x[0];
  };
  const std::vector<Shape> shapes = {{}, {1, 1}, {3}, {2, 1}, {2, 3}, {2, 1, 3}};
  for (const Shape& a : shapes) {
    for (const Shape& b : shapes)
      EXPECT_TRUE(gradient_matches(all_four, {noise(a, 0), noise(b, 1)}));
  }
}

TEST(Binary, RejectsMismatches) {
  EXPECT_FAILS(zeros({2}) + zeros({3}), ShapeError, "operator+: shapes [2] and [3]");
  EXPECT_FAILS(zeros({2}) * zeros({2}, DType::kF64), InvalidArgument, "f32 and f64");
  EXPECT_FAILS(tensor<Id>({1}) * 2.0, InvalidArgument, "not i32");
}

Tensor naive_product(const Tensor& a, const Tensor& b, MatmulOptions options) {
  const Index m = a.dim(options.transpose_a ? 1 : 0);
  const Index inner = a.dim(options.transpose_a ? 0 : 1);
  const Index n = b.dim(options.transpose_b ? 0 : 1);
  const std::vector<double> left = to_doubles(a);
  const std::vector<double> right = to_doubles(b);
  std::vector<double> out(m * n);
  for (Index i = 0; i < m * n; ++i) {
    for (Index k = 0; k < inner; ++k) {
      out[i] += left[options.transpose_a ? k * m + i / n : i / n * inner + k] *
                right[options.transpose_b ? i % n * inner + k : k * n + i % n];
    }
  }
  return cast(tensor<double>(out, {m, n}), a.dtype());
}

Tensor operand(Index rows, Index columns, bool transposed, Index seed, DType dtype = DType::kF64) {
  return noise(transposed ? Shape{columns, rows} : Shape{rows, columns}, seed, dtype);
}

constexpr std::array<MatmulOptions, 4> kTranspositions = {
    {{false, false}, {true, false}, {false, true}, {true, true}}};

TEST(Matmul, MultipliesKnownValues) {
  EXPECT_THAT(matmul(tensor<float>({1, 2, 3, 4}, {2, 2}), tensor<float>({5, 6, 7, 8}, {2, 2})),
              TensorEq(tensor<float>({19, 22, 43, 50}, {2, 2})));
}

// Sizes fall on both sides of every tile and block. 700 roundings of 6e-8 stay below 1e-5.
TEST(Matmul, MatchesNaiveLoopsOnRandomShapes) {
  const RandomKey key(3);
  for (Index trial = 0; trial < 80; ++trial) {
    const Index m = key.below(15, 3 * trial);
    const Index k = key.below(trial % 5 == 0 ? 700 : 20, 3 * trial + 1);
    const Index n = key.below(trial % 5 == 1 ? 700 : 70, 3 * trial + 2);
    const MatmulOptions options = kTranspositions[trial % 4];
    const DType dtype = trial % 3 == 0 ? DType::kF64 : DType::kF32;
    const Tensor a = operand(m, k, options.transpose_a, trial, dtype);
    const Tensor b = operand(k, n, options.transpose_b, -trial, dtype);
    EXPECT_THAT(matmul(a, b, options),
                TensorNear(naive_product(a, b, options), dtype == DType::kF32 ? 1e-5 : 1e-13));
  }
}

TEST(Matmul, GradientsMatchFiniteDifferences) {
  for (const MatmulOptions options : kTranspositions) {
    EXPECT_TRUE(gradient_matches(
        [&](const std::vector<Tensor>& x) { return matmul(x[0], x[1], options); },
        {operand(2, 3, options.transpose_a, 0), operand(3, 4, options.transpose_b, 1)}));
  }
}

TEST(Matmul, GivesARowTheSameBitsInAnyBatchPackedOrNot) {
  const Tensor a = noise({100, 333}, 0, DType::kF32);
  const Tensor b = noise({333, 75}, 1, DType::kF32);
  const Tensor all = matmul(a, b);
  for (const Index rows : {1, 5, 7}) {
    EXPECT_THAT(matmul(slice(a, 0, 50, 50 + rows), prepack(b)),
                TensorEq(slice(all, 0, 50, 50 + rows)));
  }
  EXPECT_TRUE(same_at_any_thread_count([&] { return matmul(a, a, {.transpose_a = true}); }));
}

TEST(Matmul, IgnoresAPackingThatIsStale) {
  const std::string_view in_use = instruction_set();
  const Tensor a = noise({3, 40}, 0, DType::kF32);
  const Tensor b = noise({40, 40}, 1, DType::kF32);
  for (const std::string_view other : instruction_sets()) {
    use_instruction_set(other);
    const Tensor packed = prepack(b);
    use_instruction_set(in_use);
    EXPECT_THAT(matmul(a, packed), TensorEq(matmul(a, b)));
  }
  Tensor rewritten = prepack(b);
  std::ranges::fill(rewritten.mutable_values<float>(), 0);
  EXPECT_THAT(matmul(a, rewritten), TensorEq(zeros({3, 40})));
}

TEST(Matmul, RejectsMismatches) {
  EXPECT_FAILS(matmul(zeros({2, 3}), zeros({2, 3})), ShapeError, "[2, 3] by [2, 3]");
  EXPECT_FAILS(matmul(zeros({3}), zeros({3, 1})), ShapeError, "expected rank 2");
  EXPECT_FAILS(linear(zeros({1, 2}), zeros({2, 3}), zeros({2})), ShapeError, "the bias");
}

TEST(Linear, MatchesItsComposedForm) {
  for (const Index inner : {0, 9, 400}) {
    const Tensor x = noise({8, inner}, 0, DType::kF32);
    const Tensor weight = noise({inner, 67}, 1, DType::kF32);
    const Tensor bias = noise({67}, 2, DType::kF32);
    EXPECT_THAT(linear(x, weight, bias, Activation::kRelu),
                TensorEq(relu(matmul(x, weight) + bias)));
    EXPECT_THAT(linear(x, weight, std::nullopt), TensorEq(matmul(x, weight)));
  }
  EXPECT_TRUE(gradient_matches(
      [](const std::vector<Tensor>& x) { return linear(x[0], x[1], x[2], Activation::kRelu); },
      {noise({4, 3}, 0), noise({3, 5}, 1), noise({5}, 2)}));
}

}  // namespace
}  // namespace molweave
