molweave_library(train
  SOURCES
    adam.cpp
    fit.cpp
    metrics.cpp
    schedule.cpp
  PUBLIC molweave::models)
