molweave_library(chem
  SOURCES
    features.cpp
    rdkit_molecule.cpp
    ring_stereo.cpp
    smiles.cpp
    smiles_text.cpp
    split.cpp
  PUBLIC molweave::core
  PRIVATE
    RDKit::ChemTransforms RDKit::CIPLabeler RDKit::SmilesParse RDKit::GraphMol RDKit::RDGeneral)
