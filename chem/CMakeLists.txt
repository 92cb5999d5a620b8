molweave_library(chem
  SOURCES
    features.cpp
    geometry.cpp
    pair_features.cpp
    parse.cpp
    rdkit_molecule.cpp
    ring_stereo.cpp
    smiles.cpp
    smiles_text.cpp
    split.cpp
    structures.cpp
    xyz.cpp
  PUBLIC molweave::core
  PRIVATE
    RDKit::ChemTransforms RDKit::CIPLabeler RDKit::DistGeomHelpers RDKit::FileParsers
    RDKit::Fingerprints RDKit::MolStandardize RDKit::PartialCharges RDKit::SmilesParse RDKit::SubstructMatch
    RDKit::GraphMol RDKit::DataStructs RDKit::RDGeometryLib RDKit::RDGeneral)
