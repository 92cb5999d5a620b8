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
