#include <cmath>

#include "support/tensors.h"

namespace molweave {
namespace {

Tensor two_by_three() { return tensor<float>({1, 2, 3, 4, 6, 5}, {2, 3}); }

TEST(Reduce, GivesKnownValues) {
  const Tensor x = two_by_three();
  EXPECT_THAT(sum(x, 0), TensorEq(tensor<float>({5, 8, 8})));
  EXPECT_THAT(mean(x, -1), TensorEq(tensor<float>({2, 5})));
  EXPECT_THAT(max(x, 1), TensorEq(tensor<float>({3, 6})));
  EXPECT_THAT(sum(x), TensorEq(scalar(21.0F)));
  EXPECT_THAT(mean(x), TensorEq(scalar(3.5F)));
  EXPECT_THAT(max(-x), TensorEq(scalar(-1.0F)));
  EXPECT_THAT(mean(tensor<Id>({-3, -4})), TensorEq(scalar<Id>(-3)));
  EXPECT_FAILS(sum(x, 2), ShapeError, "sum: shape [2, 3] has no axis 2");
}

TEST(Reduce, GivesZeroForNoElements) {
  for (const Tensor& result :
       {sum(zeros({2, 0}), 1), mean(zeros({2, 0}), 1), max(zeros({0, 2}), 0)}) {
    EXPECT_THAT(result, TensorEq(zeros({2})));
  }
}

TEST(Reduce, GradientsMatchFiniteDifferences) {
  for (const Index axis : {0, 1, 2}) {
    const auto all = [&](const Tensor& x) { return sum(x, axis) * mean(x, axis) + max(x, axis); };
    EXPECT_TRUE(gradient_matches(all, noise({2, 3, 4}, axis)));
  }
}

// Added one by one in f32, this sum is off by 1%.
TEST(Reduce, KeepsLongSumsAccurate) {
  EXPECT_NEAR(sum(full({1'000'001}, 0.1)).item(), 100'000.1, 10);
  EXPECT_THAT(sum(full({2, 5000, 2}, 1), 1), TensorEq(full({2, 2}, 5000)));
  EXPECT_TRUE(same_at_any_thread_count([] { return sum(noise({300'000}, 0, DType::kF32)); }));
}

TEST(LogSoftmax, SurvivesLargeValues) {
  EXPECT_THAT(exp(log_softmax(tensor<double>({1000, 1000 + std::log(3.0), 0, -kInf}, {2, 2}))),
              TensorNear(tensor<double>({0.25, 0.75, 1, 0}, {2, 2}), 1e-12));
  EXPECT_TRUE(gradient_matches(log_softmax, noise({2, 3}, 0)));
}

TEST(Concat, JoinsAlongAnyAxis) {
  const Tensor x = two_by_three();
  EXPECT_THAT(concat({x, zeros({2, 0}), tensor<float>({7, 8}, {2, 1})}, -1),
              TensorEq(tensor<float>({1, 2, 3, 7, 4, 6, 5, 8}, {2, 4})));
  EXPECT_THAT(concat({zeros({1, 3}), x}, 0),
              TensorEq(tensor<float>({0, 0, 0, 1, 2, 3, 4, 6, 5}, {3, 3})));
  EXPECT_FAILS(concat({x, zeros({3, 3})}, 1), ShapeError, "part 1 has shape [3, 3]");
  EXPECT_FAILS(concat({}, 0), InvalidArgument, "no parts");
}

TEST(Slice, IsUndoneByConcat) {
  const Tensor x = noise({3, 4, 5}, 0);
  for (const Index axis : {0, 1, 2}) {
    EXPECT_THAT(concat({slice(x, axis, 0, 2), slice(x, axis, 2, x.dim(axis))}, axis), TensorEq(x));
  }
  EXPECT_THAT(slice(two_by_three(), 1, 1, 2), TensorEq(tensor<float>({2, 6}, {2, 1})));
  EXPECT_FAILS(slice(x, 0, 2, 4), RangeError, "[2, 4)");
}

TEST(Shaping, GradientsMatchFiniteDifferences) {
  const auto rearranged = [](const std::vector<Tensor>& x) {
    const Tensor joined = concat({x[0], broadcast_to(x[1], {2, 4}), x[0]}, 1);
    return reshape(slice(joined, 1, 1, 9), {4, 4});
  };
  EXPECT_TRUE(gradient_matches(rearranged, {noise({2, 3}, 0), noise({2, 1}, 1)}));
}

TEST(Shaping, RejectsMisfits) {
  EXPECT_FAILS(reshape(two_by_three(), {4}), ShapeError, "differ in size");
  EXPECT_FAILS(broadcast_to(two_by_three(), {3}), ShapeError, "does not broadcast");
  EXPECT_FAILS(broadcast_to(two_by_three(), {4, 3}), ShapeError, "does not broadcast");
}

}  // namespace
}  // namespace molweave
