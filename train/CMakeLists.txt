molweave_library(train
  SOURCES
    element_offsets.cpp
    fit.cpp
    metrics.cpp
    objective.cpp
    optimizers.cpp
    shampoo.cpp
  PUBLIC molweave::models)
