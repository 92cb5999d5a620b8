// Graph layers on real molecules: against their textbook forms, and between their plans.
#include "molweave/layers/detail/message_plan.h"
#include "molweave/models/detail/ensemble.h"
#include "molweave/molweave.h"
#include "support/molecules.h"
#include "support/networks.h"

namespace molweave::detail {
namespace {

using Smiles = std::vector<std::string>;

std::vector<Molecule> real_molecules(Index from_chembl) {
  Smiles smiles = chembl_smiles(from_chembl);
  smiles.insert(smiles.end(), varied_smiles().begin(), varied_smiles().end());
  return parse_molecules(smiles);
}

DmpnnOptions options_for(Index depth, Index width = 20) {
  return {kAtomFeatures, kBondFeatures, width, depth};
}

// One row for each edge, summed before it is multiplied, from the plain primitives.
Tensor textbook(const Parameters& names, const Context& context, const GraphBatch& graph,
                Index depth) {
  const auto weight = [&](const char* name) { return context[*names.find(name)]; };
  const Tensor atoms = cast(graph.atom_features(), DType::kF64);
  const Tensor bonds = cast(graph.edge_features(), DType::kF64);
  const Tensor initial =
      matmul(concat({gather(atoms, graph.edge_source()), bonds}, 1), weight("input.weight"));
  Tensor states = relu(initial);
  for (Index step = 1; step < depth; ++step) {
    const Tensor messages = gather(segment_sum(states, graph.edge_target()), graph.edge_source()) -
                            gather(states, graph.reverse_edge());
    states = relu(initial + matmul(messages, weight("message.weight")));
  }
  return relu(matmul(concat({atoms, segment_sum(states, graph.edge_target())}, 1),
                     concat({weight("output.atom_weight"), weight("output.weight")}, 0)) +
              weight("output.bias"));
}

// The atoms' states, then the gradient of a weighted sum of them for each parameter.
std::vector<Tensor> values_and_gradients(const Parameters& parameters,
                                         const std::function<Tensor(const Context&)>& forward) {
  Tape tape;
  const Context context(parameters, tape, RandomKey());
  const Tensor states = forward(context);
  std::vector<Tensor> results =
      tape.gradients(states * noise(states.shape(), 0, states.dtype()), context.parameters());
  results.insert(results.begin(), states);
  return results;
}

class AtDepth : public testing::TestWithParam<Index> {};

INSTANTIATE_TEST_SUITE_P(, AtDepth, testing::Range<Index>(1, 7));

// Only the order of some thousand f64 additions differs.
TEST_P(AtDepth, BothPlansGiveTheTextbooksValuesAndGradients) {
  const GraphBatch graph = make_batch(real_molecules(30));
  Parameters parameters;
  const Dmpnn layer(Scope(parameters, RandomKey(1)), options_for(GetParam()));
  parameters = in_f64(parameters);
  const std::vector<Tensor> expected = values_and_gradients(
      parameters,
      [&](const Context& context) { return textbook(parameters, context, graph, GetParam()); });
  for (const Sharing sharing : {Sharing::kNone, Sharing::kEqual}) {
    const MessagePlan plan = plan_messages(graph, GetParam(), sharing);
    const std::vector<Tensor> actual = values_and_gradients(
        parameters,
        [&](const Context& context) { return gather(layer(context, plan, 0), plan.atoms.rows); });
    for (std::size_t i = 0; i < expected.size(); ++i)
      EXPECT_THAT(actual[i], TensorNear(expected[i], 1e-11));
  }
}

TEST_P(AtDepth, SharedConvolutionsGiveTheTextbooksValuesAndGradients) {
  const GraphBatch graph = make_batch(real_molecules(10));
  const auto with_neighbours = [&](const Tensor& x) {
    return x + segment_sum(gather(x, graph.edge_source()), graph.edge_target());
  };
  const Tensor root_degrees = sqrt(with_neighbours(full({graph.atom_count(), 1}, 1, DType::kF64)));
  for (const Convolution kind : {Convolution::kGcn, Convolution::kGin}) {
    Parameters parameters;
    const GraphConvolutions layers(Scope(parameters, RandomKey(1)),
                                   {kind, kAtomFeatures, 20, GetParam()});
    parameters = in_f64(parameters);
    const std::vector<Tensor> expected =
        values_and_gradients(parameters, [&](const Context& context) {
          Tensor h = cast(graph.atom_features(), DType::kF64);
          for (Index step = 0; step < GetParam(); ++step) {
            const auto weight = [&](const char* name) {
              return context[*parameters.find(std::to_string(step) + name)];
            };
            h = kind == Convolution::kGin ? with_neighbours(h)
                                          : with_neighbours(h / root_degrees) / root_degrees;
            h = relu(matmul(h, weight(".message.weight")) + weight(".bias"));
            if (kind == Convolution::kGin)
              h = relu(matmul(h, weight(".update.weight")) + weight(".update.bias"));
          }
          return h;
        });
    const std::vector<Tensor> actual = values_and_gradients(
        parameters, [&](const Context& context) { return layers(context, graph); });
    for (std::size_t i = 0; i < expected.size(); ++i)
      EXPECT_THAT(actual[i], TensorNear(expected[i], 1e-11));
  }
}

TEST(Gat, WeighsAnAtomAndItsNeighboursByTheirScores) {
  // Two atoms of one feature, 1 and 2, and a bond of 3; every weight is 1, but the target's is -2.
  const GraphBatch graph(
      {{2}, {0, 1}, {0}, {0, 1}, tensor<float>({1, 2}, {2, 1}), full({1, 1}, 3)});
  Parameters parameters;
  const Gat layer(Scope(parameters, RandomKey()), {1, 1, 1, 1, 1});
  for (ParameterId id = 0; id < parameters.size(); ++id)
    parameters[id] = full(parameters[id].shape(), 1, DType::kF64);
  parameters[*parameters.find("0.target_attention")] = full({1, 1}, -2, DType::kF64);
  const auto blend = [](double score_of_1, double score_of_2) {
    return 1 + (std::exp(score_of_1) + 2 * std::exp(score_of_2)) /
                   (std::exp(score_of_1) + std::exp(score_of_2));
  };
  EXPECT_THAT(layer(Context(parameters), graph),
              TensorNear(tensor<double>({blend(-0.2, 3), blend(0, -0.4)}, {2, 1}), 1e-14));
}

TEST(SchNetInteraction, MatchesItsEquationOnDirectedLinks) {
  Parameters parameters;
  const SchNetInteraction layer(Scope(parameters, RandomKey()), {.width = 20, .gaussians = 5});
  parameters = in_f64(parameters);
  const auto dense = [&](const Tensor& x, const std::string& name) {
    return matmul(x, parameters[*parameters.find(name + ".weight")]) +
           parameters[*parameters.find(name + ".bias")];
  };
  const auto mlp = [&](const Tensor& x, const std::string& name) {
    return dense(softplus(dense(x, name + ".0")) - std::log(2), name + ".1");
  };
  const Tensor atoms = noise({9, 20}, 1);
  const Neighbours near = find_neighbours(noise({9, 3}, 2) * 2, Segments::uniform(1, 9), 3);
  const ExpandedDistances distances = expand_distances(near.distances, {5, 3});
  const Tensor filters = mlp(gather(distances.gaussians, near.pair), "filter") *
                         gather(*distances.envelope, near.pair);
  const Tensor sent =
      matmul(gather(atoms, near.neighbour), parameters[*parameters.find("message.weight")]);
  EXPECT_THAT(layer(Context(parameters), atoms, near, distances),
              TensorNear(atoms + mlp(segment_sum(sent * filters, near.atom), "update"), 1e-13));
}

TEST_P(AtDepth, NoPlanCacheOrBatchChangesABitOfAPrediction) {
  const Architecture architecture{kAtomFeatures,
                                  kBondFeatures,
                                  {.depth = GetParam(), .width = 70, .head_width = 9},
                                  {{.name = "y"}, {"z", TaskType::kMulticlass, {"a", "b"}}}};
  std::vector<Parameters> members(2);
  for (Index seed = 0; seed < 2; ++seed)
    Network(Scope(members[seed], RandomKey(seed)), architecture);
  const std::vector<Molecule> molecules = real_molecules(60);
  const Tensor expected =
      Ensemble(architecture, members, 0).predict(make_batch(molecules), Sharing::kNone);

  for (const Index cache_bytes : {0, 20 << 10, 16 << 20}) {
    const Ensemble ensemble(architecture, members, cache_bytes);
    for (const Index size : {1, 7, 100}) {
      const std::vector<Id> picks = random_ids(size, std::ssize(molecules), size);
      EXPECT_THAT(
          ensemble.predict(make_batch(molecules, std::vector<Index>(picks.begin(), picks.end()))),
          TensorEq(gather(expected, Segments::unsorted(picks, std::ssize(molecules)))));
    }
    EXPECT_THAT(ensemble.predict(make_batch(molecules)), TensorEq(expected));
  }
}

std::vector<Index> rows_by_step(const MessagePlan& plan) {
  std::vector<Index> rows;
  for (const MessagePlan::Step& step : plan.edge_steps) rows.push_back(step.own.target.count());
  rows.push_back(plan.atom_step.own.target.count());
  return rows;
}

TEST(MessagePlan, HasOneRowForEachDistinctMessage) {
  const GraphBatch benzene = make_batch(parse_molecules(Smiles{"c1ccccc1", "C1=CC=CC=C1"}));
  EXPECT_THAT(rows_by_step(plan_messages(benzene, 3, Sharing::kEqual)),
              testing::ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(rows_by_step(plan_messages(benzene, 3, Sharing::kNone)),
              testing::ElementsAre(24, 24, 24, 12));
  // A message leaves CH3 or CH2; a step later, it shows whether CH3 or CH2 lay behind the CH2.
  const GraphBatch decane = make_batch(parse_molecules(Smiles{"CCCCCCCCCC"}));
  EXPECT_THAT(rows_by_step(plan_messages(decane, 2, Sharing::kEqual)),
              testing::ElementsAre(2, 3, 4));
}

TEST(MessagePlan, LeavesOutWhatTheCacheHolds) {
  const GraphBatch graph = make_batch(real_molecules(5));
  Parameters parameters;
  const Dmpnn layer(Scope(parameters, RandomKey()), options_for(3));
  MessageCache cache(1, 20, 16 << 20);
  layer(Context(parameters), plan_messages(graph, 3, Sharing::kEqual, &cache), 0);
  EXPECT_THAT(rows_by_step(plan_messages(graph, 3, Sharing::kEqual, &cache)),
              testing::ElementsAre(0, 0, 0, testing::Gt(0)));
}

TEST(Dmpnn, GradientsMatchFiniteDifferences) {
  const GraphBatch graph = make_batch(parse_molecules(Smiles{"CC(=O)O", "C1CC1", "O"}));
  Parameters parameters;
  const Dmpnn layer(Scope(parameters, RandomKey(2)), options_for(3, 3));
  EXPECT_TRUE(parameter_gradients_match(
      parameters, [&](const Context& context) { return layer(context, graph); }));
}

TEST(Dmpnn, EveryVariantSharesExactlyAndHasItsGradients) {
  const GraphBatch graph = make_batch(real_molecules(10));
  const GraphBatch small = make_batch(parse_molecules(Smiles{"CC(=O)N", "O"}));
  for (int variant = 1; variant < 4; ++variant) {
    DmpnnOptions options = options_for(4, 3);
    options.activation = {static_cast<Nonlinearity::Kind>(variant)};
    options.bias = true;
    const Flow flow{options.undirected = (variant & 1) != 0,
                    options.atom_messages = (variant & 2) != 0};
    Parameters parameters;
    const Dmpnn layer(Scope(parameters, RandomKey(2)), options);
    const MessagePlan apart = plan_messages(graph, 4, Sharing::kNone, nullptr, flow);
    EXPECT_THAT(layer(Context(parameters), graph),
                TensorEq(gather(layer(Context(parameters), apart, 0), apart.atoms.rows)));
    EXPECT_TRUE(parameter_gradients_match(
        parameters, [&](const Context& context) { return layer(context, small); }));
  }
}

TEST(Dmpnn, DropoutTellsEqualAtomsApart) {
  Parameters parameters;
  DmpnnOptions options = options_for(3, 50);
  options.dropout = 0.5;
  const Dmpnn layer(Scope(parameters, RandomKey()), options);
  const GraphBatch benzene = make_batch(parse_molecules(Smiles{"c1ccccc1"}));
  Tape tape;
  const Tensor training = layer(Context(parameters, tape, RandomKey()), benzene);
  const Tensor predicting = layer(Context(parameters), benzene);
  EXPECT_THAT(slice(training, 0, 0, 1), testing::Not(TensorEq(slice(training, 0, 1, 2))));
  EXPECT_THAT(slice(predicting, 0, 0, 1), TensorEq(slice(predicting, 0, 1, 2)));
}

TEST(Dmpnn, TakesAnEmptyBatchAndRejectsBadOptions) {
  Parameters parameters;
  const Scope scope(parameters, RandomKey());
  const Dmpnn layer(scope, options_for(2));
  EXPECT_THAT(layer(Context(parameters), make_batch({})), TensorEq(zeros({0, 20})));
  EXPECT_FAILS(Dmpnn(scope / "flat", options_for(0)), InvalidArgument, "depth is 0");
}

}  // namespace
}  // namespace molweave::detail
