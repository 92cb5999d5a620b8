molweave_program(molweave
  SOURCES
    command.cpp
    console.cpp
    embed.cpp
    evaluate.cpp
    featurize.cpp
    import.cpp
    inspect.cpp
    main.cpp
    predict.cpp
    score_report.cpp
    shared_flags.cpp
    streaming.cpp
    train.cpp
    training_progress.cpp
  LINK molweave::pipeline molweave::io CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

# A fifth of RDKit's parsing is malloc and free. The library leaves the allocator to its host.
if(MIMALLOC_LIBRARY AND NOT MOLWEAVE_SANITIZE)
  # First in the list, and kept although no symbol names it, so that it replaces the system's.
  target_link_options(molweave PRIVATE
    LINKER:--push-state,--no-as-needed,${MIMALLOC_LIBRARY},--pop-state)
endif()
