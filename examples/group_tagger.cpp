// group_tagger [STEPS [FILE.smi]]: marks functional groups in the letters of a SMILES. The network
// is 24 convolutions deep, with neither residual connections nor normalization: it trains because
// it starts out delta-orthogonal. RDKit's substructure search gives the labels.
#include <GraphMol/ROMol.h>
#include <GraphMol/SmilesParse/SmilesParse.h>
#include <GraphMol/Substruct/SubstructMatch.h>

#include <algorithm>
#include <iostream>

#include "example_data.h"

namespace mw = molweave;

namespace {

constexpr mw::Index kWidth = 48;
constexpr mw::Index kDepth = 24;

// Tag 0 is no group. Where groups overlap, the later one wins.
constexpr std::array kGroups = {"[OX2H][#6]",          // Hydroxyl.
                                "[OX2;!a]([#6])[#6]",  // Ether.
                                "[NX3;!$(N[!#6])]",    // Amine.
                                "[CX3]=O",             // Aldehyde or ketone.
                                "[CX3](=O)[OX2H]",     // Carboxylic acid.
                                "[CX3](=O)[OX2H0]",    // Ester.
                                "[CX3](=O)[NX3]",      // Amide.
                                "C#N",                 // Nitrile.
                                "[N+](=O)[O-]",        // Nitro.
                                "[SX4](=O)=O"};        // Sulfonyl.
constexpr mw::Index kTags = std::ssize(kGroups) + 1;

struct Tagged {
  std::vector<mw::Id> letters;
  std::vector<mw::Id> tags;   // An atom's is on its first letter.
  std::vector<mw::Id> atoms;  // The places of those letters.
};

Tagged tagged(const std::string& smiles) {
  static const auto kPatterns = [] {
    std::vector<std::unique_ptr<RDKit::ROMol>> patterns;
    patterns.reserve(kGroups.size());
    for (const char* smarts : kGroups) patterns.emplace_back(RDKit::SmartsToMol(smarts));
    return patterns;
  }();
  Tagged result{{smiles.begin(), smiles.end()}, std::vector<mw::Id>(smiles.size())};
  // Atoms are numbered in the order in which they are written.
  for (std::size_t at = 0; (at = smiles.find_first_of("[*BCNOPSFIbcnops", at)) != std::string::npos;
       ++at) {
    result.atoms.push_back(static_cast<mw::Id>(at));
    if (smiles[at] == '[') at = smiles.find(']', at);
  }
  const std::unique_ptr<RDKit::ROMol> molecule(RDKit::SmilesToMol(smiles));
  for (mw::Id tag = 1; tag < kTags; ++tag) {
    for (const RDKit::MatchVectType& match :
         RDKit::SubstructMatch(*molecule, *kPatterns[tag - 1])) {
      // Of a hydroxyl or an ether, only the oxygen belongs to the group.
      for (std::size_t i = 0; i < (tag <= 2 ? 1 : match.size()); ++i)
        result.tags[result.atoms.at(match[i].second)] = tag;
    }
  }
  return result;
}

// Sequences lie end to end.
struct Batch : Tagged {
  std::vector<mw::Id> sizes;

  void add(const Tagged& one) {
    for (const mw::Id place : one.atoms)
      atoms.push_back(static_cast<mw::Id>(letters.size()) + place);
    letters.insert(letters.end(), one.letters.begin(), one.letters.end());
    tags.insert(tags.end(), one.tags.begin(), one.tags.end());
    sizes.push_back(static_cast<mw::Id>(one.letters.size()));
  }

  mw::Tensor atom_tags() const {
    return gather(mw::tensor<mw::Id>(tags), mw::tensor<mw::Id>(atoms));
  }

  /// A span is a run of one molecule's atoms that have one tag.
  mw::Spans spans(std::span<const mw::Id> by_atom) const {
    const mw::Segments molecules = mw::Segments::from_sizes(sizes);
    std::vector<mw::Id> begins, ends, labels;
    for (std::size_t i = 0; i < atoms.size(); ++i) {
      if (by_atom[i] == 0) continue;
      if (i == 0 || by_atom[i - 1] != by_atom[i] ||
          molecules.ids()[atoms[i - 1]] != molecules.ids()[atoms[i]]) {
        begins.push_back(atoms[i]);
        labels.push_back(by_atom[i]);
        ends.emplace_back();
      }
      ends.back() = atoms[i] + 1;
    }
    return {mw::tensor<mw::Id>(begins), mw::tensor<mw::Id>(ends), mw::tensor<mw::Id>(labels)};
  }
};

class Tagger {
 public:
  explicit Tagger(const mw::Scope& scope)
      : letters_(scope / "letters", {128, kWidth, mw::uniform(-1, 1)}),
        tags_(scope / "tags", {.inputs = kWidth, .outputs = kTags}) {
    for (mw::Index layer = 0; layer < kDepth; ++layer) {
      layers_.emplace_back(scope / std::to_string(layer),
                           mw::Conv1dOptions{.inputs = kWidth,
                                             .outputs = kWidth,
                                             .activation = mw::Activation::kTanh,
                                             .initializer = mw::delta_orthogonal(1.02)});
    }
  }

  /// -> [atoms, kTags].
  mw::Tensor operator()(const mw::Context& context, const Batch& batch) const {
    const mw::Segments sequences = mw::Segments::from_sizes(batch.sizes);
    mw::Tensor x = letters_(context, mw::tensor<mw::Id>(batch.letters));
    for (const mw::Conv1d& layer : layers_) x = layer(context, x, sequences);
    return tags_(context, gather(x, mw::tensor<mw::Id>(batch.atoms)));
  }

 private:
  mw::Embedding letters_;
  std::vector<mw::Conv1d> layers_;
  mw::Linear tags_;
};

}  // namespace

int main(int argc, char** argv) {
  const example::Smiles smiles = example::smiles_from(argc, argv);
  const mw::Index steps = example::steps_from(argc, argv, 2500);
  std::vector<Tagged> training(smiles.train.size());
  std::ranges::transform(smiles.train, training.begin(), tagged);

  mw::Parameters parameters;
  const Tagger tagger(mw::Scope(parameters, mw::RandomKey(0)));
  mw::Adam adam({}, {.clip_norm = 1});
  for (mw::Index step = 0; step < steps; ++step) {
    const mw::RandomKey key(step);
    Batch batch;
    for (mw::Index i = 0; i < 24; ++i) batch.add(training[key.below(std::ssize(training), i)]);
    mw::Tape tape;
    const mw::Context context(parameters, tape, key);
    const mw::Tensor loss = mean(cross_entropy(tagger(context, batch), batch.atom_tags()));
    adam.step(parameters, tape.gradients(loss, context.parameters()),
              example::rate_at(step, steps, 0.002));
  }

  Batch test;
  for (const std::string& text : smiles.test) test.add(tagged(text));
  const mw::Tensor logits = tagger(mw::Context(parameters), test);
  std::vector<mw::Id> guesses;
  for (auto row = logits.values<float>(); !row.empty(); row = row.subspan(kTags)) {
    guesses.push_back(
        static_cast<mw::Id>(std::ranges::max_element(row.first(kTags)) - row.begin()));
  }
  const mw::SpanCounts counts =
      span_counts(test.spans(guesses), test.spans(test.atom_tags().values<mw::Id>()));
  std::cout << "held-back spans: F1 " << counts.f1() << ", precision " << counts.precision()
            << ", recall " << counts.recall() << "\n";
  return counts.f1() > 0.5 ? 0 : 1;
}
