#include <cmath>
#include <map>
#include <set>

#include "support/tensors.h"

namespace molweave {
namespace {

using testing::ElementsAre;

TEST(Tensor, HoldsItsShapeAndValues) {
  const Tensor x = tensor<float>({1, 2, 3, 4, 5, 6}, {2, 3});
  EXPECT_EQ(x.rank(), 2);
  EXPECT_EQ(x.dim(-1), 3);
  EXPECT_EQ(x.size(), 6);
  EXPECT_THAT(to_doubles(x), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_EQ(scalar(2.5).item(), 2.5);
  EXPECT_EQ(Tensor().shape(), Shape{0});
}

TEST(Tensor, WritingToACopyLeavesTheOriginal) {
  const Tensor original = tensor<float>({1, 2});
  Tensor copy = reshape(original, {2, 1});
  copy.mutable_values<float>()[0] = 9;
  EXPECT_THAT(to_doubles(original), ElementsAre(1, 2));
  EXPECT_THAT(to_doubles(copy), ElementsAre(9, 2));
}

TEST(Tensor, IsAlignedAtEverySize) {
  for (const Index size : {1, 5000, 70'000, 2'000'000}) {
    const Tensor x = zeros({size});
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(x.values<float>().data()) % 64, 0U);
    EXPECT_EQ(x.values<float>().back(), 0);
  }
}

TEST(Tensor, RejectsWhatDoesNotFit) {
  EXPECT_FAILS(tensor<float>({1, 2, 3}, {2, 2}), ShapeError, "3 values do not fill shape [2, 2]");
  EXPECT_FAILS(zeros({2, -1}), ShapeError, "negative extent");
  EXPECT_FAILS(zeros({2}).values<double>(), InvalidArgument, "holds f32, not f64");
  EXPECT_FAILS(zeros({2}).dim(1), ShapeError, "no axis 1");
  EXPECT_FAILS(zeros({2}).item(), ShapeError, "not one element");
}

TEST(Tensor, RefusesHugeShapesBeforeAllocating) {
  constexpr Index kHuge = Index{1} << 62;
  EXPECT_FAILS(zeros({Index{1} << 33}), LimitError, "16 GiB");
  EXPECT_FAILS(zeros({kHuge, 4}), LimitError, "16 GiB");
  EXPECT_FAILS(zeros({0, kHuge, kHuge}), LimitError, "16 GiB");
}

TEST(Cast, TruncatesAndChecksTheRange) {
  EXPECT_THAT(cast(tensor<float>({1.9F, -1.9F}), DType::kI32), TensorEq(tensor<Id>({1, -1})));
  EXPECT_FAILS(cast(tensor<double>({0, kNan}), DType::kI64), RangeError, "element 1");
  EXPECT_FAILS(cast(tensor<Index>({Index{1} << 31}), DType::kI32), RangeError, "i32 cannot hold");
}

TEST(Cast, PassesGradientsBetweenFloats) {
  const auto narrowed = [](const Tensor& x) { return cast(x, DType::kF32) * 3.0; };
  EXPECT_THAT(gradient_of(narrowed, tensor<double>({1})), TensorEq(tensor<double>({3})));
}

TEST(Tape, AddsTheGradientsOfEveryUse) {
  const auto f = [](const Tensor& x) { return x * x + 3.0 * x; };
  EXPECT_THAT(gradient_of(f, tensor<double>({1, -2})), TensorEq(tensor<double>({5, -1})));
}

TEST(Tape, GivesZerosForAnUnusedInputAndCanBeAskedTwice) {
  Tape tape;
  const Tensor x = tape.watch(tensor<float>({2}));
  const Tensor unused = tape.watch(tensor<float>({1, 1}));
  const Tensor square = x * x;
  EXPECT_THAT(tape.gradients(square, {x, unused}),
              ElementsAre(TensorEq(tensor<float>({4})), TensorEq(zeros({2}))));
  EXPECT_THAT(tape.gradients(square * square, {square, x}),
              ElementsAre(TensorEq(tensor<float>({8})), TensorEq(tensor<float>({32}))));
}

TEST(Tape, StopGradientMakesAConstant) {
  const auto f = [](const Tensor& x) { return x * stop_gradient(x); };
  EXPECT_THAT(gradient_of(f, tensor<float>({3})), TensorEq(tensor<float>({3})));
}

TEST(Tape, TakesSecondDerivatives) {
  Tape tape;
  const Tensor x = tape.watch(tensor<double>({2}));
  const Tensor slope = tape.gradients(x * x * x + exp(x), {x}, {.differentiable = true}).front();
  EXPECT_NEAR(tape.gradients(slope, {x}).front().item(), 12 + std::exp(2.0), 1e-12);
}

TEST(Tape, TensorsOutliveIt) {
  Tensor survivor;
  {
    Tape tape;
    survivor = tape.watch(tensor<float>({2})) * 2.0;
  }
  const auto f = [&](const Tensor& x) { return x * survivor; };
  EXPECT_THAT(gradient_of(f, tensor<float>({1})), TensorEq(tensor<float>({4})));
}

TEST(Tape, RejectsMisuse) {
  Tape tape;
  Tape other;
  const Tensor x = tape.watch(zeros({1}));
  EXPECT_FAILS(x + other.watch(zeros({1})), InvalidArgument, "another tape");
  EXPECT_FAILS(tape.gradients(x, {zeros({1})}), InvalidArgument, "input 0 is not on the tape");
  EXPECT_FAILS(tape.watch(tensor<Id>({1})), InvalidArgument, "takes f32 or f64");
  const Tensor bad =
      record(zeros({1}), {x}, [](const Tensor&, InputGrads& in) { in.add(0, zeros({2})); });
  EXPECT_FAILS(tape.gradients(bad, {x}), ShapeError, "expected [1]");
}

TEST(GradientCheck, FindsAWrongRule) {
  const auto doubled_with_slope = [](double slope) {
    return [slope](const Tensor& x) {
      return record(stop_gradient(x) * 2.0, {x}, [slope](const Tensor& grad, InputGrads& inputs) {
        inputs.add(0, grad * slope);
      });
    };
  };
  EXPECT_TRUE(check_gradients(doubled_with_slope(2), noise({3}, 0)));
  EXPECT_FALSE(check_gradients(doubled_with_slope(kNan), noise({3}, 0)));
  const GradientCheck check = check_gradients(doubled_with_slope(2.001), noise({3}, 0));
  EXPECT_FALSE(check);
  EXPECT_THAT(check.message, testing::HasSubstr("input 0, element"));
  EXPECT_FAILS(check_gradients(doubled_with_slope(2), zeros({1})), InvalidArgument, "must be f64");
}

TEST(Random, MatchesSplitMix64) {
  EXPECT_EQ(RandomKey(0).bits(0), 0xe220a8397b1dcdafU);
  EXPECT_EQ(RandomKey(0).bits(1), 0x6e789e6aa1b965f4U);
}

TEST(Random, DerivedKeysDiffer) {
  const RandomKey key(7);
  const std::set firsts = {key.bits(0),
                           key.derive(0).bits(0),
                           key.derive(1).bits(0),
                           key.derive("ab").bits(0),
                           key.derive("ba").bits(0),
                           key.derive("").bits(0)};
  EXPECT_EQ(firsts.size(), 6U);
}

// The tolerances are five standard errors.
TEST(Random, HasTheRightMoments) {
  const Tensor x = random_uniform(RandomKey(1), {100'000}, 2, 4, DType::kF64);
  EXPECT_NEAR(mean(x).item(), 3, 0.01);
  EXPECT_NEAR(mean((x - 3.0) * (x - 3.0)).item(), 1.0 / 3, 0.005);
  EXPECT_NEAR(mean(random_bernoulli(RandomKey(1), {100'000}, 0.2)).item(), 0.2, 0.007);
  EXPECT_FAILS(random_bernoulli(RandomKey(), {1}, 2), InvalidArgument, "outside [0, 1]");
  EXPECT_TRUE(same_at_any_thread_count([] { return noise({100'000}, 3); }));
}

TEST(Random, PermutationsAreUniform) {
  std::map<std::vector<Index>, int> counts;
  for (Index seed = 0; seed < 6000; ++seed)
    ++counts[random_permutation(RandomKey().derive(seed), 3)];
  EXPECT_EQ(counts.size(), 6U);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 1000, 150);
  EXPECT_TRUE(random_permutation(RandomKey(), 0).empty());
}

TEST(Runtime, LimitsThreadsAndNamesInstructionSets) {
  int inside = 0;
  with_threads(3, [&] { inside = thread_count(); });
  EXPECT_EQ(inside, 3);
  EXPECT_FAILS(with_threads(0, [] {}), InvalidArgument, "count is 0");
  EXPECT_THAT(instruction_sets(), testing::Contains(instruction_set()));
  EXPECT_FAILS(use_instruction_set("mmx"), InvalidArgument, "baseline");
}

}  // namespace
}  // namespace molweave
