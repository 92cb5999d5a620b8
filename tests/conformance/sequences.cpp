// Adapters for CTC, scheduled sampling, embeddings and initializers.
#include <cmath>

#include "case.h"
#include "molweave/layers/ctc.h"
#include "molweave/layers/ctc_states.h"
#include "molweave/layers/embedding.h"
#include "molweave/layers/initializers.h"
#include "molweave/layers/sampled_losses.h"
#include "molweave/layers/scheduled_sampling.h"

namespace molweave::conformance {
namespace {

Tensor column(const Tensor& x) { return reshape(x, {x.size(), 1}); }

NamedTensors loss(const Arguments& in) {
  return {{"loss", ctc_loss(in["logits"], in["labels"], in["label_length"], in["logit_length"],
                            {in.integer("blank_index")})}};
}

NamedTensors collapse(const Arguments& in) {
  const auto [labels, lengths] = collapse_repeated(in["labels"], in["seq_length"]);
  return {{"labels", labels}, {"seq_length", lengths}};
}

NamedTensors unique_labels(const Arguments& in) {
  const auto [values, index] = ctc_unique_labels(in["labels"]);
  return {{"y", values}, {"idx", index}};
}

NamedTensors greedy(const Arguments& in) {
  const CtcPath path = ctc_greedy_decode(in["logits"], in["sequence_length"],
                                         {in.integer("blank_index"), in.flag("merge_repeated")});
  NamedTensors outputs = output(path.labels);
  outputs["neg_sum_logits"] = -column(path.score);
  return outputs;
}

NamedTensors beam(const Arguments& in) {
  NamedTensors outputs;
  std::vector<Tensor> scores;
  for (const CtcPath& path : ctc_beam_decode(
           in["logits"], in["sequence_length"],
           {in.integer("blank_index"), in.integer("beam_width"), in.integer("top_paths")})) {
    outputs.merge(
        output(path.labels, std::string("path").append(std::to_string(scores.size())).append("_")));
    scores.push_back(column(path.score));
  }
  outputs["log_probability"] = concat(scores, 1);
  return outputs;
}

NamedTensors output_mix(const Arguments& in) {
  const auto project = [&](const Tensor& x) {
    return in.inputs.contains("W") ? linear(x, in["W"], in["b"]) : x;
  };
  return output(
      scheduled_output_mix(in["sample_mask"], in["outputs"], in["base_next_inputs"], project));
}

NamedTensors expected_count(const Arguments& in) {
  const LogUniformSampler sampler(in.integer("range_max"),
                                  {in.integer("num_sampled"), in.flag("unique")});
  return output(sampler.expected_counts(in["ids"], in.integer("num_tries")));
}

Tensor sampled_loss(const Arguments& in, const Tensor& inputs) {
  return sampled_softmax_loss(
      in["weights"], in["biases"], inputs, in["labels"],
      {in["sampled"], in["sampled_expected_count"], in["true_expected_count"]},
      {in.flag("remove_accidental_hits", true)});
}

Tensor pooled(const Arguments& in) {
  return cbow_pool(in["embeddings"], in["ids"], in.integer("context_window"));
}

}  // namespace

Adapters sequence_adapters() {
  using In = const Arguments&;
  return {
      {"ctc_loss", loss},
      {"ctc_state_trans", [](In in) { return output(ctc_state_trans(in["labels"])); }},
      {"collapse_repeated", collapse},
      {"ctc_unique_labels", unique_labels},
      {"state_to_olabel",
       [](In in) {
         return output(state_to_olabel(in["labels"], in.integer("num_labels"), in["states"]));
       }},
      {"state_to_olabel_unique",
       [](In in) {
         return output(state_to_olabel(UniqueLabels{in["unique_y"], in["unique_idx"]},
                                       in.integer("num_labels"), in["states"]));
       }},
      {"ctc_greedy_decode", greedy},
      {"ctc_beam_decode", beam},
      {"scheduled_embedding_mix",
       [](In in) {
         return output(
             scheduled_embedding_mix(in["sample_ids"], in["base_next_inputs"], in["embedding"]));
       }},
      {"scheduled_output_mix", output_mix},
      {"log_uniform_expected_count", expected_count},
      {"sampled_softmax_loss",
       [](In in) {
         return NamedTensors{{"loss", sampled_loss(in, in["inputs"])}};
       }},
      {"cbow_pool", [](In in) { return output(pooled(in)); }},
      {"cbow_loss",
       [](In in) {
         return NamedTensors{{"loss", mean(sampled_loss(in, pooled(in)))}};
       }},
      {"cosine_similarity",
       [](In in) {
         return output(cosine_similarity(gather(in["embeddings"], in["ids"]), in["embeddings"]));
       }},
      // The reference scales by the root of its gain.
      {"delta_orthogonal",
       [](In in) {
         return output(delta_orthogonal_kernel(in.attributes.at("shape"), in["normal"],
                                               std::sqrt(in.reals.at("gain"))));
       }},
  };
}

}  // namespace molweave::conformance
