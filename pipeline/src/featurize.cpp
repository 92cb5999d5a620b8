#include "molweave/pipeline/featurize.h"

#include "molweave/core/detail/fail.h"
#include "molweave/core/shaping.h"
#include "molweave/io/detail/files.h"
#include "molweave/io/detail/npz_writer.h"
#include "table_stream.h"

namespace molweave {
namespace {

using detail::NpzWriter;

// i64, the type that frameworks index with.
Tensor numbers(const Segments& segments, Index first) {
  Tensor result = cast(view(segments.ids(), {segments.size()}), DType::kI64);
  for (Index& id : result.mutable_values<Index>()) id += first;
  return result;
}

Tensor couples(const Segments& a, const Segments& b, Index first) {
  return concat(
      {reshape(numbers(a, first), {a.size(), 1}), reshape(numbers(b, first), {a.size(), 1})}, 1);
}

// Atoms and molecules are numbered through the whole file.
class GraphArrays {
 public:
  GraphArrays(NpzWriter& archive, const BatchOptions& options)
      : archive_(archive), options_(options) {}

  void append(std::span<const Molecule> molecules) {
    const GraphBatch graph = make_batch(molecules, options_);
    archive_.append("atom_split", numbers(graph.atom_split(), molecules_));
    if (options_.representation == Representation::kGeometry) {
      archive_.append("elements", numbers(graph.elements(), 0));
      archive_.append("positions", graph.positions());
    } else {
      archive_.append("atom_features", graph.atom_features());
      archive_.append("edges", couples(graph.edge_source(), graph.edge_target(), atoms_));
      archive_.append("edge_features", graph.edge_features());
    }
    if (options_.representation == Representation::kPairs) {
      const AtomPairs& pairs = graph.pairs();
      archive_.append("atom_to_pair", couples(pairs.pair_split(), pairs.partner(), atoms_));
      archive_.append("pair_split", numbers(pairs.pair_split(), atoms_));
      archive_.append("pair_features", graph.pair_features());
    }
    molecules_ += graph.molecule_count();
    atoms_ += graph.atom_count();
  }

 private:
  NpzWriter& archive_;
  BatchOptions options_;
  Index molecules_ = 0;
  Index atoms_ = 0;
};

Tensor fingerprints_of(std::span<const Molecule> molecules, const MorganOptions& options) {
  Tensor counts = zeros({std::ssize(molecules), options.size}, DType::kI32);
  const std::span<Id> cells = counts.mutable_values<Id>();
  for (Index row = 0; row < std::ssize(molecules); ++row) {
    for (const std::uint32_t id : molecules[row].substructures)
      ++cells[row * options.size + id % options.size];
  }
  return options.counts ? counts : cast(counts, DType::kBool);
}

}  // namespace

StreamSummary featurize_file(const std::filesystem::path& input,
                             const std::filesystem::path& output, const FeaturizeOptions& options) {
  const std::optional<MorganOptions>& morgan = options.morgan;
  ParseOptions parsing{.representation = options.graphs.representation};
  if (morgan) {
    if (morgan->radius < 0 || morgan->radius > kMostMorganRadius || morgan->size < 1 ||
        morgan->size > 1 << 20) {
      detail::fail<InvalidArgument>(
          "a Morgan fingerprint cannot have the radius {} and the size {}", morgan->radius,
          morgan->size);
    }
    parsing = {.morgan_radius = morgan->radius};
  }
  parsing.preparation = {options.standardize, options.graphs.features};
  detail::check_distinct(output, input);
  detail::MoleculeTable table(input, options.stream.input,
                              {.representation = parsing.representation});
  NpzWriter archive(output);
  GraphArrays graphs(archive, options.graphs);
  const auto append = [&](std::span<const Molecule> molecules) {
    morgan ? archive.append("fingerprints", fingerprints_of(molecules, *morgan))
           : graphs.append(molecules);
  };
  append({});  // A table without rows still gives every array.
  archive.append("ok", zeros({0}, DType::kBool));
  const StreamSummary summary =
      stream_blocks(table, parsing, options.stream, [&](detail::Block& block) {
        return [&] {
          for (Index row = 0; row < block.records.size(); ++row) {
            append({&block.rows.molecules[row], 1});
            archive.append("ok", tensor<bool>({block.rows.results[row].ok()}));
          }
        };
      });
  archive.commit();
  return summary;
}

}  // namespace molweave
