if(NOT MOLWEAVE_CHEM)
  return()
endif()

molweave_program(custom_layer SOURCES custom_layer.cpp LINK molweave::molweave)
add_test(NAME Example.CustomLayer COMMAND custom_layer)

molweave_program(train_and_predict SOURCES train_and_predict.cpp LINK molweave::molweave)
add_test(NAME Example.DemoTables
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/demo-tables ${MOLWEAVE_DEMO_DATA} .)
add_test(NAME Example.TrainAndPredict COMMAND train_and_predict known.csv model.mw)
set_tests_properties(Example.DemoTables PROPERTIES FIXTURES_SETUP demo_tables)
set_tests_properties(Example.TrainAndPredict PROPERTIES
  FIXTURES_REQUIRED demo_tables
  PASS_REGULAR_EXPRESSION "test RMSE 0\\.[0-8][0-9]*\n[0-9.]+\ncannot parse \"C1CC\": unclosed ring")

molweave_program(weave SOURCES weave.cpp LINK molweave::molweave)
add_test(NAME Example.Weave COMMAND weave known.csv new.csv 8)
set_tests_properties(Example.Weave PROPERTIES FIXTURES_REQUIRED demo_tables)

molweave_program(dtnn SOURCES dtnn.cpp LINK molweave::molweave)
add_test(NAME Example.Dtnn COMMAND dtnn)

# Examples that learn from SMILES. Their tests take fewer steps than they do by default.
function(smiles_example name steps)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "VARIANT" "LINK")
  molweave_program(${name} SOURCES ${name}.cpp LINK molweave::molweave ${arg_LINK})
  target_compile_definitions(${name} PRIVATE MOLWEAVE_NCI_SMILES="${MOLWEAVE_NCI_SMILES}")
  add_test(NAME Example.${name} COMMAND ${name} ${steps})
  if(arg_VARIANT)
    add_test(NAME Example.${name}.${arg_VARIANT}
      COMMAND ${name} ${steps} ${MOLWEAVE_NCI_SMILES} ${arg_VARIANT})
  endif()
endfunction()

smiles_example(cbow 500 VARIANT negative)
smiles_example(smiles_generator 120 VARIANT output)
smiles_example(group_tagger 700 LINK RDKit::SubstructMatch RDKit::SmilesParse RDKit::GraphMol)
smiles_example(signal_reader 1500)
