// The full rules unfold a molecule into the tree of all its paths, and compare branches many times
// over: five cyclohexanes in a row take seconds, and each further one ten times as long. So they
// are shown one ring system at a time, with each substituent cut down to one atom that keeps its
// rank among the others.
#include "ring_stereo.h"

#include <GraphMol/MolOps.h>

// Debian installs this header outside its usual folder.
#if __has_include(<GraphMol/CIPLabeler/CIPLabeler.h>)
#include <GraphMol/CIPLabeler/CIPLabeler.h>
#else
#include <CIPLabeler/CIPLabeler.h>
#endif

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "molweave/core/detail/fail.h"
#include "rdkit_molecule.h"

namespace molweave::detail {
namespace {

// The cost rises about as the cube of the paths from one centre, and is near a second at this many.
constexpr Index kMostPaths = 200;

// For each atom, an atom that stands for all that are joined to it by ring bonds.
std::vector<Id> ring_systems(const Molecule& molecule) {
  std::vector<Id> system(molecule.atoms.size());
  std::iota(system.begin(), system.end(), 0);
  for (const Bond& bond : molecule.bonds) {
    const Id kept = system[bond.begin];
    const Id merged = system[bond.end];
    if (bond.in_ring) std::ranges::replace(system, merged, kept);
  }
  return system;
}

unsigned rank_of(const RDKit::Atom& atom) {
  unsigned rank = 0;
  atom.getPropIfPresent(RDKit::common_properties::_CIPRank, rank);
  return rank;
}

// What stands for a substituent: a bare atom, of an element that rises with its rank among `ranks`.
RDKit::Atom stub_for(const RDKit::Atom& first, const std::set<unsigned>& ranks) {
  constexpr int kFirstElement = 21;
  constexpr int kLastElement = 103;
  if (first.getAtomicNum() == 1) return first;
  const auto place = static_cast<int>(std::distance(ranks.begin(), ranks.find(rank_of(first))));
  RDKit::Atom stub(std::min(kFirstElement + place, kLastElement));
  stub.setNoImplicit(true);
  return stub;
}

// One ring system with its stubs; `places` gets their positions in it. Bonds keep their order,
// to which chiral tags refer.
RDKit::RWMol cut_out(const RDKit::ROMol& source, const std::vector<bool>& inside,
                     std::map<Id, unsigned>& places) {
  std::vector<const RDKit::Bond*> bonds;
  std::set<unsigned> ranks;
  for (const RDKit::Bond* bond : source.bonds()) {
    if (!inside[bond->getBeginAtomIdx()] && !inside[bond->getEndAtomIdx()]) continue;
    bonds.push_back(bond);
    ranks.insert({rank_of(*bond->getBeginAtom()), rank_of(*bond->getEndAtom())});
  }
  RDKit::RWMol system;
  const auto place_of = [&](const RDKit::Atom& atom) {
    const auto [entry, is_new] = places.try_emplace(atom.getIdx(), system.getNumAtoms());
    if (is_new) {
      RDKit::Atom kept = inside[atom.getIdx()] ? atom : stub_for(atom, ranks);
      system.addAtom(&kept);
    }
    return entry->second;
  };
  for (const RDKit::Bond* bond : bonds) {
    const unsigned begin = place_of(*bond->getBeginAtom());
    system.addBond(begin, place_of(*bond->getEndAtom()), bond->getBondType());
  }
  system.clearComputedProps();
  system.updatePropertyCache(/*strict=*/false);
  RDKit::MolOps::fastFindRings(system);
  return system;
}

// Counts the paths from `atom` that visit no atom twice, until there are too many.
void count_paths(const RDKit::ROMol& graph, const RDKit::Atom* atom, std::vector<bool>& on_path,
                 Index& paths) {
  if (on_path[atom->getIdx()] || ++paths > kMostPaths) return;
  on_path[atom->getIdx()] = true;
  for (const RDKit::Atom* next : graph.atomNeighbors(atom))
    count_paths(graph, next, on_path, paths);
  on_path[atom->getIdx()] = false;
}

bool is_quick_to_label(const RDKit::ROMol& system) {
  std::vector<bool> on_path(system.getNumAtoms());
  for (const RDKit::Atom* atom : system.atoms()) {
    Index paths = 0;
    if (is_tetrahedral(*atom)) count_paths(system, atom, on_path, paths);
    if (paths > kMostPaths) return false;
  }
  return true;
}

}  // namespace

void label_ring_centres(const RDKit::ROMol& source, std::span<const Id> centres,
                        Molecule& molecule) {
  const std::vector<Id> system_of = ring_systems(molecule);
  std::set<Id> systems;
  for (const Id centre : centres) systems.insert(system_of[centre]);
  for (const Id name : systems) {
    std::vector<bool> inside(system_of.size());
    for (std::size_t atom = 0; atom < inside.size(); ++atom) inside[atom] = system_of[atom] == name;
    std::map<Id, unsigned> places;
    try {
      RDKit::RWMol system = cut_out(source, inside, places);
      if (!is_quick_to_label(system)) continue;
      RDKit::CIPLabeler::assignCIPLabels(system);
      for (const Id centre : centres) {
        if (inside[centre])
          molecule.atoms[centre].chirality = label_of(*system.getAtomWithIdx(places.at(centre)));
      }
    } catch (const std::runtime_error& error) {
      fail<InvalidArgument>("cannot name its stereocentres: {}", error.what());
    }
  }
}

}  // namespace molweave::detail
