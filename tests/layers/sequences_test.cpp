// What the conformance cases leave open of CTC, the sequence layers and the sampled losses.
#include "molweave/layers/sequences.h"

#include <cmath>
#include <map>

#include "molweave/core/detail/cbow_steps.h"
#include "molweave/layers/ctc.h"
#include "molweave/layers/embedding.h"
#include "molweave/layers/sampled_losses.h"
#include "molweave/layers/scheduled_sampling.h"
#include "support/networks.h"

namespace molweave {
namespace {

Tensor loss_of_one(const Tensor& logits, const std::vector<Index>& labels) {
  const Index count = std::ssize(labels);
  return ctc_loss(logits, tensor<Index>(labels, {1, count}), tensor<Index>({count}),
                  tensor<Index>({logits.dim(0)}));
}

// Every way to give 3 classes to 5 frames, added up by the labels that it spells.
std::map<std::vector<Index>, double> by_enumeration(const Tensor& logits) {
  const std::vector<double> chances = to_doubles(exp(log_softmax(logits)));
  std::map<std::vector<Index>, double> totals;
  for (Index code = 0; code < 243; ++code) {
    std::vector<Index> labels;
    double chance = 1;
    for (Index frame = 0, rest = code, before = 0; frame < 5;
         ++frame, before = rest % 3, rest /= 3) {
      chance *= chances[3 * frame + rest % 3];
      if (rest % 3 != 0 && rest % 3 != before) labels.push_back(rest % 3);
    }
    totals[labels] += chance;
  }
  return totals;
}

TEST(Ctc, LossAndAWideBeamAgreeWithEnumeration) {
  for (Index seed = 0; seed < 5; ++seed) {
    const Tensor logits = 3.0 * noise({5, 1, 3}, seed);
    const auto totals = by_enumeration(logits);
    for (const auto& [labels, chance] : totals)
      EXPECT_NEAR(loss_of_one(logits, labels).item(), -std::log(chance), 1e-12);
    const std::vector<CtcPath> paths =
        ctc_beam_decode(logits, tensor<Id>({5}), {.width = 64, .paths = 64});
    for (Index rank = 0; rank < std::ssize(totals); ++rank) {
      const std::span<const Index> labels = paths[rank].labels.values().values<Index>();
      EXPECT_NEAR(paths[rank].score.item(), std::log(totals.at({labels.begin(), labels.end()})),
                  1e-12);
      EXPECT_GE(paths[rank].score.item(), paths[rank + 1].score.item());
    }
    EXPECT_EQ(paths.back().score.item(), -kInf);
  }
}

TEST(Ctc, HasItsGradientWherePlainProbabilitiesUnderflow) {
  for (const double scale : {1, 200}) {
    EXPECT_TRUE(gradient_matches(
        [&](const Tensor& x) {
          return loss_of_one(x * scale, {1, 1, 2}) / scale;
        },
        noise({7, 1, 3}, 1)));
  }
  // The blank is likelier by 1,000 in each of 2 frames, and either may hold the label.
  EXPECT_NEAR(loss_of_one(tensor<double>({1000, 0, 1000, 0}, {2, 1, 2}), {1}).item(),
              1000 - std::log(2), 1e-10);
  // 3,000 even frames spell one label in 3,000 * 3,001 / 2 ways.
  EXPECT_NEAR(loss_of_one(zeros({3000, 1, 2}, DType::kF64), {1}).item(),
              3000 * std::log(2) - std::log(1500.0 * 3001), 1e-8);
}

TEST(Ctc, TakesImpossibleAndEmptySequences) {
  const auto impossible = [](const Tensor& x) { return loss_of_one(x, {1, 1}); };
  EXPECT_EQ(impossible(zeros({2, 1, 2})).item(), kInf);
  EXPECT_THAT(gradient_of(impossible, zeros({2, 1, 2})), TensorEq(zeros({2, 1, 2})));
  EXPECT_EQ(loss_of_one(zeros({0, 1, 2}), {}).item(), 0);
  EXPECT_TRUE(std::isnan(loss_of_one(full({2, 1, 2}, kNan), {1}).item()));
  EXPECT_FAILS(loss_of_one(zeros({2, 1, 2}), {0}), RangeError, "0 is the blank");
  EXPECT_FAILS(ctc_beam_decode(full({1, 1, 2}, kNan), tensor<Id>({1})), InvalidArgument, "NaN");
  const Tensor lengths = full({9}, 30, DType::kI32);
  EXPECT_TRUE(same_at_any_thread_count([&] {
    return gradient_of(
        [&](const Tensor& x) {
          return ctc_loss(x, full({9, 4}, 2, DType::kI32), full({9}, 4, DType::kI32), lengths);
        },
        noise({30, 9, 5}, 0));
  }));
}

TEST(GruCell, FollowsItsEquations) {
  Parameters parameters;
  const GruCell cell(Scope(parameters, RandomKey()), {.inputs = 1, .width = 1});
  EXPECT_TRUE(parameter_gradients_match(parameters, [&](const Context& context) {
    return cell(context, noise({3, 1}, 1), cell(context, noise({3, 1}, 2), noise({3, 1}, 3)));
  }));
  parameters = in_f64(parameters);
  parameters[*parameters.find("input.weight")] = tensor<double>({1, 2, 3}, {1, 3});
  parameters[*parameters.find("state.weight")] = tensor<double>({-1, 1, 4}, {1, 3});
  const double reset = 1 / (1 + std::exp(-(0.1 - 0.5)));
  const double keep = 1 / (1 + std::exp(-(0.2 + 0.5)));
  EXPECT_NEAR(
      cell(Context(parameters), full({1, 1}, 0.1, DType::kF64), full({1, 1}, 0.5, DType::kF64))
          .item(),
      keep * 0.5 + (1 - keep) * std::tanh(0.3 + reset * 2), 1e-15);
}

TEST(Conv1d, KeepsToEachSequence) {
  const auto sequences = Segments::sorted({0, 0, 0, 2}, 3);
  const auto convolved = [&](Index dilation) {
    Parameters parameters;
    const Conv1d layer(Scope(parameters, RandomKey()),
                       {.inputs = 1, .outputs = 1, .dilation = dilation});
    EXPECT_TRUE(parameter_gradients_match(parameters, [&](const Context& context) {
      return layer(context, layer(context, noise({4, 1}, 1), sequences), sequences);
    }));
    EXPECT_THAT(layer(Context(parameters), zeros({0, 1}), Segments()), TensorEq(zeros({0, 1})));
    EXPECT_FAILS(layer(Context(parameters), zeros({2, 1}), Segments::unsorted({1, 0}, 2)),
                 OrderError, "interleaved");
    parameters[0] = tensor<float>({100, 10, 1}, {3, 1, 1});
    return to_doubles(layer(Context(parameters), tensor<float>({1, 2, 3, 4}, {4, 1}), sequences));
  };
  EXPECT_THAT(convolved(1), testing::ElementsAre(12, 123, 230, 40));
  EXPECT_THAT(convolved(2), testing::ElementsAre(13, 20, 130, 40));
}

TEST(ScheduledSampling, FollowsItsCurves) {
  using Curve = SamplingSchedule::Curve;
  EXPECT_DOUBLE_EQ((SamplingSchedule{Curve::kLinear, 100, 0.5}.probability(25)), 0.125);
  EXPECT_DOUBLE_EQ((SamplingSchedule{Curve::kLinear, 100, 0.5}.probability(900)), 0.5);
  EXPECT_DOUBLE_EQ((SamplingSchedule{Curve::kExponential, 100}.probability(100)), 1 - std::exp(-1));
  EXPECT_DOUBLE_EQ((SamplingSchedule{Curve::kInverseSigmoid, 9}.probability(0)), 1 - 0.9);
  EXPECT_DOUBLE_EQ((SamplingSchedule{Curve::kInverseSigmoid, 9}.probability(100'000)), 1);
  EXPECT_FAILS(SamplingSchedule{.steps = 0}.probability(1), InvalidArgument, "step 1 of 0");
}

// Of 20,000 draws, a share is off by 0.0035 at most, on average.
std::vector<double> shares_of(const Tensor& ids, Index first, Index count) {
  std::vector<double> shares(count);
  for (const double id : to_doubles(ids))
    shares.at(static_cast<Index>(id) - first) += 1 / static_cast<double>(ids.size());
  return shares;
}

TEST(ScheduledSampling, DrawsClassesByTheirSoftmax) {
  const Tensor logits = broadcast_to(tensor<double>({0, -kInf, std::log(3)}), {20'000, 3});
  EXPECT_THAT(shares_of(sample_ids(RandomKey(), logits, 0.8), -1, 4),
              testing::Pointwise(testing::DoubleNear(0.012), {0.2, 0.2, 0.0, 0.6}));
  EXPECT_FAILS(sample_classes(RandomKey(), full({1, 2}, kNan)), InvalidArgument, "row 0");
}

TEST(LogUniformSampler, DrawsAsOftenAsItExpects) {
  const Candidates many =
      LogUniformSampler(4, {20'000, false})(RandomKey(), tensor<Id>({0, 1, 2, 3}));
  EXPECT_THAT(shares_of(many.ids, 0, 4),
              testing::Pointwise(testing::DoubleNear(0.012),
                                 to_doubles(many.label_expected_counts / 20'000.0)));
  EXPECT_THAT(to_doubles(LogUniformSampler(4, {4})(RandomKey(), tensor<Id>({0})).ids),
              testing::UnorderedElementsAre(0, 1, 2, 3));
  EXPECT_FAILS(LogUniformSampler(4, {5}), InvalidArgument, "5 of 4");
}

TEST(NegativeSampling, SkipsTheLabelAndHasRowSparseGradients) {
  Tape tape;
  const Tensor weights = tape.watch(tensor<double>({1, 2, 3, 4}, {4, 1}));
  const Tensor loss = negative_sampling_loss(weights, full({1, 1}, 0.5, DType::kF64),
                                             tensor<Id>({1}), tensor<Id>({0, 1}, {1, 2}));
  EXPECT_NEAR(loss.item(), std::log1p(std::exp(-1)) + std::log1p(std::exp(0.5)), 1e-15);
  EXPECT_THAT(tape.sparse_gradients(loss, {weights}).front().rows.value().ids(),
              testing::UnorderedElementsAre(1, 0, 1));
}

TEST(CosineSimilarity, GivesZeroForAZeroRow) {
  EXPECT_THAT(
      cosine_similarity(tensor<float>({3, 4, 0, 0}, {2, 2}), tensor<float>({0, -2}, {1, 2})),
      TensorNear(tensor<float>({-0.8F, 0}, {2, 1}), 1e-7));
}

TEST(CbowSteps, MatchTheComposedLayers) {
  const std::vector<Id> tokens = {3, 1, 3, 0, 5, 2};
  const std::vector<detail::CbowExample> examples = {{0, 0, 3}, {0, 1, 5}, {2, 5, 6}, {3, 4, 5}};
  for (const auto& [width, count] : {std::pair<Index, Index>(16, 1), {112, 5}, {320, 20}}) {
    const std::vector<Id> negatives = random_ids(4 * count, 6, width);  // With repeats and labels.
    Tensor inputs = noise({6, width}, 1, DType::kF32) * 0.3;
    Tensor outputs = noise({6, width}, 2, DType::kF32) * 0.3;
    std::vector<Tensor> expected = {inputs, outputs};
    for (Index number = 0; const auto& [begin, centre, end] : examples) {
      std::vector<Id> context(tokens.begin() + begin, tokens.begin() + end);
      context.erase(context.begin() + (centre - begin));
      const auto size = static_cast<double>(context.size());
      Tape tape;
      const std::vector<Tensor> tables = {tape.watch(expected[0]), tape.watch(expected[1])};
      const Tensor loss = negative_sampling_loss(
          tables[1], cbow_pool(tables[0], tensor<Id>(context), 100) / size,
          tensor<Id>({tokens[centre]}),
          tensor<Id>(std::span(negatives).subspan(count * number++, count), {1, count}));
      const std::vector<Tensor> gradients = tape.gradients(loss, tables);
      expected = {expected[0] - 0.1 * size * gradients[0], expected[1] - 0.1 * gradients[1]};
    }
    detail::cbow_steps({inputs.mutable_values<float>().data(),
                        outputs.mutable_values<float>().data(), width, tokens, examples,
                        negatives.data(), count, 0.1F});
    EXPECT_THAT(inputs, TensorNear(expected[0], 2e-6));
    EXPECT_THAT(outputs, TensorNear(expected[1], 2e-6));
  }
}

}  // namespace
}  // namespace molweave
