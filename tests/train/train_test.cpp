#include <cmath>

#include "molweave/models/schedule.h"
#include "molweave/train/metrics.h"
#include "molweave/train/optimizers.h"
#include "support/tensors.h"

namespace molweave {
namespace {

using testing::DoubleNear;
using testing::Optional;
using Values = std::vector<double>;

TEST(Adam, FollowsThePublishedRule) {
  Parameters parameters;
  Values value = to_doubles(noise({19}, 0));
  parameters.add("x", tensor<double>(value));
  Values mean(value.size());
  Values square(value.size());
  Adam adam({.epsilon = 1e-3});
  for (int step = 1; step <= 5; ++step) {
    const Tensor grad = noise({19}, step);
    adam.step(parameters, {grad}, 0.1);
    for (std::size_t i = 0; i < value.size(); ++i) {
      const double g = grad.values<double>()[i];
      mean[i] = 0.9 * mean[i] + 0.1 * g;
      square[i] = 0.999 * square[i] + 0.001 * g * g;
      value[i] -= 0.1 * mean[i] / (1 - std::pow(0.9, step)) /
                  (std::sqrt(square[i] / (1 - std::pow(0.999, step))) + 1e-3);
    }
  }
  EXPECT_THAT(parameters[0], TensorNear(tensor<double>(value), 1e-13));
}

TEST(Adam, LeavesSnapshotsAloneAtAnyThreadCount) {
  Parameters start;
  start.add("x", full({50'001}, 1));
  EXPECT_TRUE(same_at_any_thread_count([&] {
    Parameters parameters = start;
    Adam().step(parameters, {noise({50'001}, 0, DType::kF32)}, 0.1);
    return parameters[0];
  }));
  EXPECT_THAT(start[0], TensorEq(full({50'001}, 1)));
}

TEST(Adam, RejectsMisfitsBeforeChangingAnything) {
  Parameters parameters;
  parameters.add("a", zeros({1}));
  parameters.add("b", zeros({1}));
  EXPECT_FAILS(Adam().step(parameters, {}, 1), ShapeError, "0 gradients for 2");
  EXPECT_FAILS(Adam().step(parameters, {full({1}, 1), zeros({2})}, 1), ShapeError, "\"b\"");
  EXPECT_THAT(parameters[0], TensorEq(zeros({1})));
  EXPECT_FAILS(Adam({.beta1 = 1}), InvalidArgument, "betas");
}

TEST(Optimizer, ClipsAllGradientsTogetherAndDecaysOnlyWeights) {
  Parameters parameters;
  parameters.add("a", tensor<double>({10}));
  parameters.add("b", tensor<double>({0, 20}));
  parameters.add("mean", tensor<double>({7}), ParameterRole::kStatistic);
  // Rows that repeat are summed first, so the norm is that of 30 and 40.
  const std::vector<Gradient> gradients = {
      {tensor<double>({30})},
      {tensor<double>({25, 15}), Segments::unsorted({0, 0}, 2)},
      {tensor<double>({1000})}};
  Adagrad adagrad({.initial_accumulator = 9}, {.clip_norm = 5, .weight_decay = 0.1});
  adagrad.sparse_step(parameters, gradients, 2);
  EXPECT_THAT(parameters[0], TensorNear(tensor<double>({8 - 2 * 3 / std::sqrt(18)}), 1e-15));
  EXPECT_THAT(parameters[1], TensorNear(tensor<double>({-2 * 4 / 5.0, 16}), 1e-15));
  EXPECT_THAT(parameters[2], TensorEq(tensor<double>({7})));
  EXPECT_FAILS(Adagrad({}, {.clip_norm = -1}), InvalidArgument, "clip_norm -1");
  EXPECT_FAILS(Shampoo({.root_interval = 0}), InvalidArgument, "intervals");
}

TEST(Shampoo, TakesTheLengthOfAGraftedStepFromAdam) {
  const auto length_of_steps = [](Optimizer&& optimizer) {
    Parameters parameters;
    parameters.add("w", zeros({4, 3}, DType::kF64));
    optimizer.step(parameters, {noise({4, 3}, 1)}, 0.1);
    const Tensor before = parameters[0];
    optimizer.step(parameters, {noise({4, 3}, 2)}, 0.1);
    const Tensor change = parameters[0] - before;
    return sum(change * change).item();
  };
  EXPECT_NEAR(length_of_steps(Shampoo({.graft_adam = true})), length_of_steps(Adam()), 1e-15);
}

TEST(Schedule, FitsAnOpenNumberOfEpochsToTheData) {
  const Schedule open{.epochs = 0, .batch_size = 10};
  EXPECT_EQ(open.fitted_to(100).epochs, 60);
  EXPECT_EQ(open.fitted_to(20'000).epochs, 20);
  EXPECT_EQ(open.fitted_to(1'000'000).epochs, 10);
  EXPECT_EQ(Schedule().fitted_to(100).epochs, 50);
}

TEST(Schedule, MayFallLinearly) {
  EXPECT_DOUBLE_EQ(
      (Schedule{.epochs = 6, .peak_rate = 9, .final_rate = 1, .decay = Decay::kLinear}.rate_at(3)),
      7);
}

TEST(Schedule, RisesLinearlyThenFallsExponentially) {
  const Schedule schedule;
  EXPECT_DOUBLE_EQ(schedule.rate_at(0), 1e-4);
  EXPECT_DOUBLE_EQ(schedule.rate_at(1), 5.5e-4);
  EXPECT_DOUBLE_EQ(schedule.rate_at(2), 1e-3);
  EXPECT_DOUBLE_EQ(schedule.rate_at(26), std::sqrt(1e-7));
  EXPECT_DOUBLE_EQ(schedule.rate_at(50), 1e-4);
  EXPECT_DOUBLE_EQ(Schedule{.epochs = 1}.rate_at(0.5), 1e-3);
  EXPECT_DOUBLE_EQ(Schedule{.warmup_epochs = 0}.rate_at(0), 1e-3);
}

auto about(double value) { return Optional(DoubleNear(value, 1e-12)); }

TEST(Metrics, ScoreRegression) {
  const TaskScore score = score_regression(Values{1, 5, 99, 2}, Values{0, 2, kNan, 4});
  EXPECT_EQ(score.count, 3);
  EXPECT_THAT(score.metrics.rmse, about(std::sqrt(14.0 / 3)));
  EXPECT_THAT(score.metrics.mae, about(2));
  EXPECT_THAT(score.metrics.r2, about(1 - 14.0 / 8));
}

TEST(Metrics, ScoreBinaryLabels) {
  const Metrics metrics = score_binary(Values{0.9, 0.8, 0.4, 0.1}, Values{1, 0, 1, 0}).metrics;
  EXPECT_THAT(metrics.auc, about(0.75));
  EXPECT_THAT(metrics.pr_auc, about((1 + 2.0 / 3) / 2));
  EXPECT_THAT(metrics.accuracy, about(0.5));
  const Metrics tied = score_binary(Values{0.3, 0.3, 0.3, 0.3}, Values{1, 0, 0, 0}).metrics;
  EXPECT_THAT(tied.auc, about(0.5));
  EXPECT_THAT(tied.pr_auc, about(0.25));
}

TEST(Metrics, AucIsTheShareOfPairsInOrder) {
  for (Index seed = 0; seed < 20; ++seed) {
    const Values scores = to_doubles(tensor<Id>(random_ids(40, 8, seed)));
    const Values labels = to_doubles(tensor<Id>(random_ids(40, 2, 100 + seed)));
    double pairs = 0;
    double ordered = 0;
    for (int i = 0; i < 40 * 40; ++i) {
      if (labels[i / 40] <= labels[i % 40]) continue;
      ++pairs;
      ordered += scores[i / 40] == scores[i % 40] ? 0.5 : (scores[i / 40] > scores[i % 40] ? 1 : 0);
    }
    EXPECT_THAT(score_binary(scores, labels).metrics.auc, about(ordered / pairs));
  }
}

TEST(Metrics, ScoreClassesThatOccur) {
  const Values probabilities = {0.7, 0.2, 0.1, 0.5, 0.4, 0.1, 0.1, 0.3, 0.6};
  const Metrics metrics = score_multiclass(probabilities, Values{0, 1, 1}, 3).metrics;
  EXPECT_THAT(metrics.accuracy, about(1.0 / 3));
  EXPECT_THAT(metrics.auc, about(1));
}

TEST(Metrics, NameAndSkipWhatCannotBeScored) {
  const Scores scores = summarize({score_binary(Values{0.9, 0.2}, Values{1, 0}),
                                   score_binary(Values{0.9, 0.2}, Values{1, 1}),
                                   score_binary(Values{0.5}, Values{kNan}),
                                   score_regression(Values{0, 0, 0}, Values{0.1, 0.1, 0.1})});
  EXPECT_EQ(scores.tasks[1].note, "no AUC: all labels are of one class");
  EXPECT_EQ(scores.tasks[2].note, "not scored: no labels");
  EXPECT_EQ(scores.tasks[3].note, "no R2: all labels are equal");
  EXPECT_THAT(scores.mean.auc, about(1));
  EXPECT_THAT(scores.mean.accuracy, about(0.75));
  EXPECT_FALSE(scores.mean.r2);
}

TEST(Metrics, RejectBadInput) {
  EXPECT_FAILS(score_regression(Values{1}, Values{}), ShapeError, "1 predictions for 0 labels");
  EXPECT_FAILS(score_regression(Values{kNan}, Values{1}), InvalidArgument, "row 0");
  EXPECT_FAILS(score_binary(Values{1}, Values{2}), RangeError, "labels[0] = 2");
}

}  // namespace
}  // namespace molweave
