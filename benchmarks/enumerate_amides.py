"""enumerate_amides.py LIBRARY COUNT OUT: writes a combinatorial library, as vendors make them.

The amides in LIBRARY are cut into acids and amines, and COUNT distinct pairs of those are joined.
Prints JSON, with the share of distinct molecules among the first tenth. Needs RDKit.
"""

import json
import random
import sys
from pathlib import Path

from rdkit import Chem

AMIDE = Chem.MolFromSmarts("[CX3;!R](=O)-!@[NX3]")


def halves(smiles: str) -> list[str]:
    """The acid and the amine, each written from the atom at the cut; none if there is no amide."""
    molecule = Chem.MolFromSmiles(smiles)
    match = molecule.GetSubstructMatch(AMIDE)
    if not match:
        return []
    bond = molecule.GetBondBetweenAtoms(match[0], match[2]).GetIdx()
    cut = Chem.FragmentOnBonds(molecule, [bond], dummyLabels=[(0, 0)])
    written = []
    for part in Chem.GetMolFrags(cut, asMols=True):
        dummy = next(atom.GetIdx() for atom in part.GetAtoms() if atom.GetAtomicNum() == 0)
        written.append(Chem.MolToSmiles(part, rootedAtAtom=dummy)[1:])
    return sorted(written) if sorted(text[0] for text in written) == ["C", "N"] else []


def main(library: Path, count: int, out: Path) -> None:
    pairs = [pair for smiles in library.read_text().split() if (pair := halves(smiles))]
    acids, amines = (sorted(set(side)) for side in zip(*pairs, strict=True))
    picks = random.Random(0).sample(range(len(acids) * len(amines)), count)
    products = [f"C({amines[pick // len(acids)]}){acids[pick % len(acids)][1:]}" for pick in picks]
    out.write_text("\n".join(products) + "\n")
    sample = products[: count // 10]
    distinct = len({Chem.CanonSmiles(smiles) for smiles in sample}) / len(sample)
    print(json.dumps({"acids": len(acids), "amines": len(amines), "distinct": distinct}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
