// Adapters for the layers of Weave and DTNN.
#include "case.h"
#include "molweave/layers/dtnn.h"
#include "molweave/layers/embedding.h"
#include "molweave/layers/weave.h"

namespace molweave::conformance {
namespace {

// Our parameters, from those of the case's inputs that are there.
Parameters parameters_from(const Arguments& in,
                           const std::map<std::string, std::string>& ours_by_theirs) {
  Parameters parameters;
  for (const auto& [theirs, ours] : ours_by_theirs) {
    if (in.inputs.contains(theirs)) parameters.add(ours, in[theirs]);
  }
  return parameters;
}

Activation activation_of(const Arguments& in) {
  return std::map<std::string, Activation>{{"relu", Activation::kRelu}, {"tanh", Activation::kTanh}}
      .at(in.words.at("activation"));
}

Segments segments(const Tensor& ids, std::optional<Index> count = {}) {
  const std::span<const Id> values = ids.values<Id>();
  return Segments::unsorted({values.begin(), values.end()},
                            count.value_or(static_cast<Index>(max(ids).item()) + 1));
}

NamedTensors weave_layer(const Arguments& in) {
  const std::map<std::string, std::string> paths = {{"AA", "atom_to_atom"}, {"PA", "pair_to_atom"},
                                                    {"A", "atoms"},         {"AP", "atom_to_pair"},
                                                    {"PP", "pair_to_pair"}, {"P", "pairs"}};
  std::map<std::string, std::string> names;
  for (const auto& [theirs, ours] : paths) {
    names["W_" + theirs] = ours + ".weight";
    names["b_" + theirs] = ours + ".bias";
    for (const char* part : {"gamma", "beta", "mean", "variance"})
      names[theirs + "_bn_" + part] = ours + ".norm." + part;
  }
  const Parameters parameters = parameters_from(in, names);
  const auto width = [&](const std::string& bias) {
    return in.inputs.contains(bias) ? in[bias].size() : 0;
  };
  const WeaveState state{in["atom_features"], in["pair_features"]};
  const WeaveLayer layer(Scope::existing(parameters),
                         {state.atoms.dim(1), state.pairs.dim(1), width("b_A"), width("b_P"),
                          width("b_AA"), width("b_PA"), width("b_AP"), width("b_PP"),
                          in.flag("update_pair"), in.flag("batch_normalize"), activation_of(in)});
  const auto [atoms, pairs] = layer(Context(parameters), state,
                                    AtomPairs(in["atom_to_pair"].values<Id>(), state.atoms.dim(0)));
  return {{"A", atoms}, {"P", pairs}};
}

NamedTensors weave_gather(const Arguments& in) {
  const Parameters parameters =
      parameters_from(in, {{"W", "compress.weight"}, {"b", "compress.bias"}});
  const Tensor& atoms = in["atom_features"];
  const WeaveGather layer(Scope::existing(parameters), {atoms.dim(1), in.flag("gaussian_expand"),
                                                        in.flag("compress"), activation_of(in)});
  return output(layer(Context(parameters), atoms, segments(in["atom_split"])));
}

NamedTensors dtnn_embedding(const Arguments& in) {
  const Parameters parameters = parameters_from(in, {{"embedding_list", "table"}});
  const Embedding layer(Scope::existing(parameters),
                        {in["embedding_list"].dim(0), in["embedding_list"].dim(1)});
  return output(layer(Context(parameters), in["atom_number"]));
}

NamedTensors dtnn_step(const Arguments& in) {
  const Parameters parameters = parameters_from(in, {{"W_cf", "atom.weight"},
                                                     {"b_cf", "atom.bias"},
                                                     {"W_df", "distance.weight"},
                                                     {"b_df", "distance.bias"},
                                                     {"W_fc", "output.weight"}});
  const Tensor& atoms = in["atom_features"];
  const Tensor& distances = in["distance"];
  const DtnnStep layer(Scope::existing(parameters),
                       {atoms.dim(1), in["b_cf"].size(), distances.dim(1), activation_of(in)});
  const Neighbours neighbours{segments(in["distance_membership_i"], atoms.dim(0)),
                              segments(in["distance_membership_j"], atoms.dim(0)),
                              Segments::uniform(distances.dim(0), 1)};
  return output(layer(Context(parameters), atoms, neighbours, {distances}));
}

NamedTensors dtnn_gather(const Arguments& in) {
  std::map<std::string, std::string> names;
  std::vector<Index> widths;
  for (Index layer = 0; layer < in.integer("num_layers"); ++layer) {
    const std::string number = std::to_string(layer);
    names["W_" + number] = number + ".weight";
    names["b_" + number] = number + ".bias";
    widths.push_back(in["b_" + number].size());
  }
  const Parameters parameters = parameters_from(in, names);
  const Tensor& atoms = in["atom_features"];
  const DtnnGather layer(Scope::existing(parameters), {atoms.dim(1),
                                                       {widths.begin(), widths.end() - 1},
                                                       widths.back(),
                                                       activation_of(in),
                                                       in.flag("output_activation")});
  return output(layer(Context(parameters), atoms, segments(in["atom_membership"])));
}

}  // namespace

Adapters molecule_adapters() {
  return {{"weave_layer", weave_layer},
          {"weave_gather", weave_gather},
          {"dtnn_embedding", dtnn_embedding},
          {"dtnn_step", dtnn_step},
          {"dtnn_gather", dtnn_gather}};
}

}  // namespace molweave::conformance
