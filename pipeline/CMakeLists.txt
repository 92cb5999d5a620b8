molweave_library(pipeline
  SOURCES
    audit.cpp
    chemprop/converter.cpp
    chemprop/import.cpp
    corpus.cpp
    embed_scores.cpp
    embed_train.cpp
    embed_use.cpp
    embeddings.cpp
    evaluate.cpp
    featurization.cpp
    featurize.cpp
    journal.cpp
    labels.cpp
    model.cpp
    molecule_table.cpp
    number_column.cpp
    parse_rows.cpp
    predict_file.cpp
    predictor.cpp
    scoring.cpp
    table_layout.cpp
    table_stream.cpp
    train.cpp
    training_round.cpp
    training_set.cpp
  PUBLIC molweave::chem molweave::io molweave::train
  PRIVATE TBB::tbb)
add_library(molweave::molweave ALIAS molweave_pipeline)
