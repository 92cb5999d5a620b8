molweave_library(pipeline
  SOURCES
    corpus.cpp
    embed_scores.cpp
    embed_train.cpp
    embed_use.cpp
    embeddings.cpp
    evaluate.cpp
    featurize.cpp
    labels.cpp
    model.cpp
    molecule_table.cpp
    parse_rows.cpp
    predict_file.cpp
    predictor.cpp
    scoring.cpp
    table_layout.cpp
    table_stream.cpp
    train.cpp
    training_set.cpp
  PUBLIC molweave::chem molweave::train
  PRIVATE molweave::io TBB::tbb)
add_library(molweave::molweave ALIAS molweave_pipeline)
