molweave_library(layers
  SOURCES
    dense.cpp
    dmpnn.cpp
    losses.cpp
    message_cache.cpp
    message_plan.cpp
    parameters.cpp
    readout.cpp
    surroundings.cpp
  PUBLIC molweave::core
  PRIVATE molweave_xxhash)
