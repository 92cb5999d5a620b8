// Adapters for the segment, scatter, stitch, sparse and set ops.
#include "case.h"

namespace molweave::conformance {
namespace {

std::vector<Index> listed(const Tensor& x) {
  const Tensor wide = cast(x, DType::kI64);
  return {wide.values<Index>().begin(), wide.values<Index>().end()};
}

SparseTensor sparse(const Arguments& in, const std::string& prefix = "") {
  return {in[prefix + "indices"], in[prefix + "values"], listed(in[prefix + "dense_shape"])};
}

Sets sets(const Arguments& in, const std::string& name) {
  return in.inputs.contains(name) ? Sets(in[name]) : Sets(sparse(in, name + "_"));
}

Adapter sorted(Tensor (*op)(const Tensor&, const Tensor&, const SortedIdsOptions&)) {
  return [op](const Arguments& in) {
    return output(op(in["data"], in["segment_ids"], {in.flag("contiguous")}));
  };
}

Adapter unsorted(Tensor (*op)(const Tensor&, const Tensor&, Index)) {
  return [op](const Arguments& in) {
    return output(op(in["data"], in["segment_ids"], in.integer("num_segments")));
  };
}

Adapter picking(Tensor (*op)(const Tensor&, const Tensor&, const Tensor&, std::optional<Index>)) {
  return [op](const Arguments& in) {
    return output(op(in["data"], in["indices"], in["segment_ids"], in.optional("num_segments")));
  };
}

Adapter scattering(Tensor (*op)(const Tensor&, const Tensor&, const Tensor&)) {
  return
      [op](const Arguments& in) { return output(op(in["tensor"], in["indices"], in["updates"])); };
}

Adapter merging(SparseTensor (*op)(const Sets&, const Sets&)) {
  return [op](const Arguments& in) {
    const Sets a = sets(in, "a");
    const Sets b = sets(in, "b");
    return output(in.flag("aminusb", true) ? op(a, b) : op(b, a));
  };
}

NamedTensors partition(const Arguments& in) {
  NamedTensors outputs;
  for (const Tensor& part :
       dynamic_partition(in["data"], in["partitions"], in.integer("num_partitions"))) {
    outputs.emplace("output_" + std::to_string(outputs.size()), part);
  }
  return outputs;
}

NamedTensors stitch(const Arguments& in) {
  std::vector<Tensor> indices;
  std::vector<Tensor> data;
  for (Index k = 0; k < in.integer("n"); ++k) {
    indices.push_back(in["indices_" + std::to_string(k)]);
    data.push_back(in["data_" + std::to_string(k)]);
  }
  return output(dynamic_stitch(indices, data));
}

NamedTensors distinct(const Arguments& in) {
  const Unique result = unique(in["x"]);
  return {{"y", result.values}, {"idx", result.index}, {"count", result.counts}};
}

NamedTensors spans(const Arguments& in) {
  const auto side = [&](const std::string& name) {
    return Spans{in[name + "_begin"], in[name + "_end"], in[name + "_label"]};
  };
  const auto [hits, extra, missed] = span_counts(side("pred"), side("gold"));
  return {{"true_positive", scalar(hits)},
          {"false_positive", scalar(extra)},
          {"false_negative", scalar(missed)},
          {"union", scalar(hits + extra + missed)}};
}

NamedTensors lookup(const Arguments& in) {
  const Shape& keys = in["keys"].shape();
  ShardedHashTable table(in["default_value"],
                         {in.integer("num_shards"), {keys.begin() + 1, keys.end()}});
  table.insert(in["table_keys"], in["table_values"]);
  return {{"output", table.lookup(in["keys"])},
          {"shard_sizes", tensor<Index>(table.shard_sizes())}};
}

}  // namespace

Adapters primitive_adapters() {
  using In = const Arguments&;
  return {
      {"segment_sum", sorted(segment_sum)},
      {"segment_mean", sorted(segment_mean)},
      {"segment_max", sorted(segment_max)},
      {"segment_min", sorted(segment_min)},
      {"segment_prod", sorted(segment_prod)},
      {"unsorted_segment_sum", unsorted(unsorted_segment_sum)},
      {"unsorted_segment_mean", unsorted(unsorted_segment_mean)},
      {"unsorted_segment_max", unsorted(unsorted_segment_max)},
      {"unsorted_segment_min", unsorted(unsorted_segment_min)},
      {"unsorted_segment_prod", unsorted(unsorted_segment_prod)},
      {"unsorted_segment_sqrt_n", unsorted(unsorted_segment_sqrt_n)},
      {"segment_softmax", unsorted(segment_softmax)},
      {"sparse_segment_sum", picking(sparse_segment_sum)},
      {"sparse_segment_mean", picking(sparse_segment_mean)},
      {"sparse_segment_sqrt_n", picking(sparse_segment_sqrt_n)},
      {"gather",
       [](In in) {
         return output(gather(in["params"], in["indices"], in.optional("axis").value_or(0)));
       }},
      {"gather_nd", [](In in) { return output(gather_nd(in["params"], in["indices"])); }},
      {"scatter_nd",
       [](In in) {
         return output(scatter_nd(in["indices"], in["updates"], in.attributes.at("shape")));
       }},
      {"tensor_scatter_nd_update", scattering(tensor_scatter_nd_update)},
      {"tensor_scatter_nd_add", scattering(tensor_scatter_nd_add)},
      {"tensor_scatter_nd_sub", scattering(tensor_scatter_nd_sub)},
      {"tensor_scatter_nd_min", scattering(tensor_scatter_nd_min)},
      {"tensor_scatter_nd_max", scattering(tensor_scatter_nd_max)},
      {"dynamic_partition", partition},
      {"dynamic_stitch", stitch},
      {"sharded_lookup", lookup},
      {"invert_permutation", [](In in) { return output(invert_permutation(in["x"])); }},
      {"cumsum",
       [](In in) {
         return output(cumsum(in["x"], in.optional("axis").value_or(0),
                              {in.flag("exclusive"), in.flag("reverse")}));
       }},
      {"tile", [](In in) { return output(tile(in["x"], in.attributes.at("multiples"))); }},
      {"unique", distinct},
      {"boolean_mask",
       [](In in) {
         return output(boolean_mask(in["tensor"], in["mask"], in.optional("axis").value_or(0)));
       }},
      {"where", [](In in) { return output(where(in["condition"])); }},
      {"select", [](In in) { return output(select(in["condition"], in["x"], in["y"])); }},
      {"sequence_mask",
       [](In in) { return output(sequence_mask(in["lengths"], in.optional("maxlen"))); }},
      {"reduced_shape",
       [](In in) {
         return output(
             cast(tensor<Index>(reduced_shape(listed(in["input_shape"]), listed(in["axes"]))),
                  DType::kI32));
       }},
      {"sparse_reorder", [](In in) { return output(sparse_reorder(sparse(in))); }},
      {"remap_keys", [](In in) { return output(remap_keys(sparse(in))); }},
      {"sparse_to_dense",
       [](In in) {
         return output(
             sparse_to_dense(sparse(in), in["default_value"], {in.flag("validate_indices", true)}));
       }},
      {"sequence_length_from_sparse_tensor",
       [](In in) {
         return output(sequence_length_from_sparse_tensor(sparse(in), in.integer("num_elements")));
       }},
      {"set_intersection", merging(set_intersection)},
      {"set_union", merging(set_union)},
      {"set_difference", merging(set_difference)},
      {"set_size", [](In in) { return output(set_size(sets(in, "a"))); }},
      {"span_counts", spans},
  };
}

}  // namespace molweave::conformance
