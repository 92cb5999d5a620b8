// Tables as databases export them and as people keep them.
#include <fmt/format.h>

#include "molweave/io/detail/files.h"
#include "molweave/molweave.h"
#include "support/files.h"
#include "support/molecules.h"
#include "support/tensors.h"

namespace molweave {
namespace {

using namespace std::string_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class RealTables : public testing::Test {
 protected:
  RealTables() {
    options.network = {.width = 24, .readout = {.divisor = 10}, .head_width = 24};
    options.schedule = {.epochs = 1, .batch_size = 16, .peak_rate = 1e-2};
    options.split = {.validation = 0, .test = 0};
    options.input.on_message = [&](std::string_view text) { messages.emplace_back(text); };
  }

  TrainResult trained(std::string_view table, const std::string& name = "data.csv") {
    return train(scratch.write(name, table), options);
  }

  Rows predicted(const Model& model, std::string_view table, const std::string& name = "in.csv") {
    predict_file(Predictor(model), scratch.write(name, table), scratch / "out.csv",
                 {options.input});
    return read_rows(scratch / "out.csv");
  }

  // The cells of the column "name", as read.
  std::vector<std::string> names_in(std::string_view table, const std::string& name = "in.csv") {
    const Rows rows = predicted(Model::load(fixture("models_v1/gin.mw")), table, name);
    std::vector<std::string> names;
    for (const auto& row : std::span(rows).subspan(1)) {
      EXPECT_EQ(row.back(), "ok");
      names.push_back(row.at(std::ranges::find(rows.front(), "name") - rows.front().begin()));
    }
    return names;
  }

  Scratch scratch;
  TrainOptions options;
  std::vector<std::string> messages;
};

TEST_F(RealTables, WhatWasDetectedIsSaid) {
  EXPECT_THAT(names_in("sep=;\r\nname;Structure\r\ncaf\xe9;CCO\r\nb;CCN\r\n"),
              ElementsAre("café", "b"));
  EXPECT_THAT(
      messages.at(0),
      HasSubstr("in.csv: Windows-1252, semicolons, header on line 2, SMILES in \"Structure\""));
  EXPECT_THAT(names_in("s\0m\0i\0l\0e\0s\0|\0n\0a\0m\0e\0\n\0C\0O\0|\0x\0"s), ElementsAre("x"));
  EXPECT_THAT(messages.at(1), HasSubstr("UTF-16LE, bars"));
}

TEST_F(RealTables, FlagsOverrideEachGuess) {
  options.input.file = {.encoding = "CP1251"};
  EXPECT_THAT(names_in("smiles,name\nCCO,\xff\n"), ElementsAre("я"));
  options.input.file = {.encoding = "no such"};
  EXPECT_FAILS(names_in("CCO\n"), FileError, "no encoding \"no such\"");
  options.input.file = {.delimiter = ' ', .header_line = 0};
  EXPECT_THAT(names_in("CCO a,b\n"), ElementsAre("a,b"));
  options.input.file = {.header_line =
                            3};  // Unaided, the header would be taken for carbon monoxide's row.
  EXPECT_THAT(names_in("CCC,old\n\nCO,name\nCCO,new\n"), ElementsAre("new"));
  options.input.file = {.header_line = 1};
  EXPECT_THAT(names_in("structure name y\nCCO a 1\n", "in.txt"), ElementsAre("a"));
}

TEST_F(RealTables, MoleculesSettleDelimitersAndStrayQuotes) {
  EXPECT_THAT(names_in("smiles,name,note\nCCO,a;b\nCCN,c;d,x\nCCC,e;f,,\nCCS,g;h\n"),
              ElementsAre("a;b", "c;d", "e;f", "g;h"));
  EXPECT_THAT(names_in("smiles,name\nCCO,\"open\nCCN,b\nCCC,5 inch\"\n"),
              ElementsAre("\"open", "b", "5 inch\""));
  EXPECT_THAT(names_in("smiles,name\nCCO,\"two\nlines, really\"\n"),
              ElementsAre("two\nlines, really"));
}

TEST_F(RealTables, LimitsAreNamedAndCanBeRaised) {
  options.input.limits.atoms = 2;
  EXPECT_THAT(predicted(Model::load(fixture("models_v1/gin.mw")), "CCO\n").at(1).back(),
              HasSubstr("3 atoms, over the limit of 2"));
  options.input = {.file = {.max_columns = 2}};
  EXPECT_FAILS(names_in("smiles,name,x\nC,a,b\n"), FileError,
               "in.csv:1: the row has over 2 columns; --max-columns");
  const std::string long_row = "smiles,name\nC," + std::string(3 << 20, 'x') + "\n";
  options.input.file = {.max_line_mb = 2};
  EXPECT_FAILS(names_in(long_row), FileError,
               "in.csv:2: the line is longer than 2 MiB; --max-line-mb");
  detail::OutputFile zipped(scratch / "long.gz", detail::OutputFile::Compression::kIfNamedGz);
  zipped.write(long_row);
  zipped.commit();
  options.input.file = {.max_expansion = 2};
  EXPECT_FAILS(names_in(detail::read_file(scratch / "long.gz")), FileError, "--max-expansion");
  options.input.file = {};
  EXPECT_EQ(names_in(detail::read_file(scratch / "long.gz")).at(0).size(), 3U << 20);
}

TEST_F(RealTables, ChemblsRelationsAndUnitsAreHeeded) {
  const TrainResult result = trained(
      "\"Molecule ChEMBL ID\";\"Smiles\";\"Standard Relation\";\"Standard Value\";\"Standard "
      "Units\"\n"
      "\"CHEMBL1\";\"CCO\";\"'='\";\"12.5\";\"nM\"\n\"CHEMBL2\";\"CCN\";\"'>'\";\"10000\";\"nM\"\n"
      "\"CHEMBL3\";\"\";\"'='\";\"3\";\"nM\"\n\"CHEMBL4\";\"CCC\";\"'='\";\"7\";\"ug.mL-"
      "1\"\n\"CHEMBL5\";\"CCS\";\"\";\"\";\"\"\n");
  EXPECT_EQ(result.model.targets().at(0).name, "Standard Value");
  EXPECT_EQ(std::tuple(result.rows.train, result.rows.failed, result.rows.unlabelled),
            std::tuple(3, 1, 1));
  EXPECT_THAT(messages,
              Contains(HasSubstr("bounds, which training respects and scores leave out: 1")));
  EXPECT_THAT(messages, Contains(HasSubstr("\"Standard Units\" mixes \"nM\", \"ug.mL-1\"")));
}

TEST_F(RealTables, PubchemsAndBindingdbsExportsTrain) {
  const TrainResult pubchem = trained(
      "PUBCHEM_RESULT_TAG,PUBCHEM_SID,PUBCHEM_CID,PUBCHEM_EXT_DATASOURCE_SMILES,PUBCHEM_ACTIVITY_"
      "OUTCOME\n"
      "RESULT_TYPE,,,,\nRESULT_DESCR,,,,\n1,842121,702,CCO,Inactive\n2,842122,6341,CCN,Active\n3,"
      "842123,6334,CCC,inactive\n4,842124,,CCS,Active\n");
  EXPECT_THAT(pubchem.model.targets().at(0).classes, ElementsAre("Inactive", "Active"));
  const TrainResult bindingdb = trained(
      "BindingDB Reactant_set_id\tLigand SMILES\tName\tKi (nM)\n"
      "7\tC[C@H](N)O |r|\t\"odd\" name\t 0.24\n9\tCCN\tb\t>10000\tsecond "
      "chain\tP12345\t1ABC\tkinase\n4\tCCC\tc\t-\n",
      "data.tsv");
  EXPECT_EQ(std::tuple(bindingdb.rows.train, bindingdb.rows.failed, bindingdb.rows.unlabelled),
            std::tuple(2, 0, 1));
}

TEST_F(RealTables, BoundsCostNothingOnceTheyAreKept) {
  options.schedule.epochs = 300;
  const Predictor predictor(
      trained("smiles;y\nCCO;9,0\nCCO;> 2,5\nCCN;-4\nCCN;\u22645\nCCC;0\nCCC;>=6\n").model);
  EXPECT_NEAR(predictor.predict_one("CCO").values.at(0), 9, 0.1);
  EXPECT_NEAR(predictor.predict_one("CCN").values.at(0), -4, 0.1);
  EXPECT_NEAR(predictor.predict_one("CCC").values.at(0), 3, 0.1);
  EXPECT_EQ(evaluate(predictor, scratch / "data.csv").scores.tasks.at(0).count, 3);
}

TEST_F(RealTables, AnyTwoValuesAreBinary) {
  const auto classes = [&](std::string_view a, std::string_view b) {
    const Target target =
        trained(fmt::format("smiles,y\nC,{0}\nN,{1}\nO,{0}\nS,{1}\n", a, b)).model.targets().at(0);
    EXPECT_EQ(target.type, TaskType::kClassification);
    return target.classes;
  };
  EXPECT_THAT(classes("1", "-1"), ElementsAre("-1", "1"));
  EXPECT_THAT(classes("TRUE", "FALSE"), ElementsAre("FALSE", "TRUE"));
  EXPECT_THAT(classes("BBB+", "BBB-"), ElementsAre("BBB-", "BBB+"));
  EXPECT_THAT(classes("+", "-"), ElementsAre("-", "+"));
  EXPECT_THAT(classes("inhibitor", "non-inhibitor"), ElementsAre("non-inhibitor", "inhibitor"));
  EXPECT_THAT(classes("soluble", "insoluble"), ElementsAre("insoluble", "soluble"));
  options.positive_classes = {"ANTAGONIST"};
  options.schedule.epochs = 200;
  const Model model =
      trained("smiles,y\nC,agonist\nN,antagonist\nCC,Agonist\nNN,antagonist\n").model;
  model.save(scratch / "m.mw");
  const Rows rows = predicted(Model::load(scratch / "m.mw"), "N\n");
  EXPECT_THAT(rows.at(0), ElementsAre("smiles", "y_pred", "status"));
  EXPECT_GT(std::stof(rows.at(1).at(1)), 0.9);
  EXPECT_FAILS(evaluate(Predictor(model), scratch.write("e.csv", "smiles,y\nC,agnist\n")),
               FileError, "e.csv:2: column \"y\": \"agnist\" is not one of");
  EXPECT_FAILS(classes("a", "b"), InvalidArgument, "has the class \"ANTAGONIST\"");
}

TEST_F(RealTables, NoLabelComesFromTheWrongCell) {
  const auto mean_of_b = [&](std::string_view table, const std::string& name) {
    options.target_columns = {"b"};
    return trained(table, name).model.targets().at(0).mean;
  };
  EXPECT_EQ(mean_of_b("smiles\ta\tb\n1\tCCO\t1\t7\n2\tCCN\t2\t7\n", "row_names.tsv"), 7);
  EXPECT_EQ(mean_of_b("\"smiles\" \"a\" \"b\"\n\"CCO\" \"x y\" 7\n", "quoted.txt"), 7);
  EXPECT_EQ(mean_of_b("smiles\ta\tb\nCCO\t1\t7\nCCN\t\t2\t3\n", "stray_tab.tsv"), 7);
  EXPECT_EQ(mean_of_b("smiles b c\nCCO 7 1\nCCN  5\n", "gap.smi"), 7);
  EXPECT_EQ(mean_of_b("smiles,b,note\nCCO,7,\nCCC,7,x\nCCN,1,5,\n", "pushed.csv"), 7);
  EXPECT_EQ(mean_of_b("smiles\ta\tb\nCCO\t1,5\t7,125\n", "commas.txt"), 7.125);
  EXPECT_FAILS(mean_of_b("smiles;a;b\nCCO;1,5;1.250\nCCN;2,25;850\n", "thousands.csv"), FileError,
               "thousands separator");
  options.input.file.decimal_mark = '.';
  EXPECT_EQ(mean_of_b("smiles;a;b\nCCO;1,5;1.250\n", "told.csv"), 1.25);
}

TEST_F(RealTables, NoOtherColumnIsTakenForTheMolecule) {
  EXPECT_THAT(
      names_in("name\tcanonical_smiles\nNSC 123\tCCO\nNSC 124\tCCN\nNSC 125\tCCC\n", "in.txt"),
      ElementsAre("NSC 123", "NSC 124", "NSC 125"));
  EXPECT_FAILS(names_in("structure,scaffold_smiles\nCCc1ccccc1,c1ccccc1\n"), FileError,
               "all hold SMILES");
}

TEST_F(RealTables, IdsAreNeverTakenForTheTarget) {
  EXPECT_EQ(
      trained("Compound ID,plate,smiles,y\n4711,007,C,5\n815,012,N,9\n").model.targets().at(0).name,
      "y");
  EXPECT_FAILS(trained("cid,smiles\n4711.0,C\n815.0,N\n702.0,O\n"), FileError,
               "no column holds numbers");
}

TEST_F(RealTables, TheAuditFindsRepeatsSaltsAndOverlap) {
  options.splits_column = "set";
  trained("smiles,y,set\nCCO,1,train\nCCN.Cl,5,train\nOCC,9,train\nC(O)C,1.1,test\n");
  EXPECT_THAT(messages, testing::IsSupersetOf(
                            {HasSubstr("rows that repeat a molecule: 2, such as lines 2 and 4"),
                             HasSubstr("labels conflict: 1, such as lines 2 and 4"),
                             HasSubstr("largest fragment): 1, such as line 3"),
                             HasSubstr("flatters the scores: 1, such as lines 2 and 5")}));
}

TEST_F(RealTables, StandardizingIsStoredInTheModel) {
  const auto sees_one_molecule = [&](const char* a, const char* b) {
    const Predictor predictor(Model::load(scratch / "m.mw"));
    return predictor.predict_one(a).values == predictor.predict_one(b).values;
  };
  options.standardize = true;
  trained("smiles,y\nCCO,1.5\nCCN,2\n").model.save(scratch / "m.mw");
  EXPECT_TRUE(sees_one_molecule("[Cl-].C[C@H]([NH3+])c1ccccc1", "C[C@H](N)c1ccccc1"));
  EXPECT_TRUE(sees_one_molecule("CC(=O)[O-].[Na+].O", "CC(=O)O"));
  EXPECT_TRUE(sees_one_molecule("C[N+](C)(C)C.[I-]", "C[N+](C)(C)C"));
  options.standardize = false;
  trained("smiles,y\nCCO,1.5\nCCN,2\n").model.save(scratch / "m.mw");
  EXPECT_FALSE(sees_one_molecule("CC(=O)[O-].[Na+].O", "CC(=O)O"));
}

TEST_F(RealTables, SeveralMoleculesAndDescriptorsAreAllLearnedFrom) {
  std::string table = "solute,solvent,T,y\n";
  for (Index row = 0; row < 200; ++row) {
    const RandomKey key(row);
    const auto [a, b, t] =
        std::tuple(1 + key.below(5, 0), 1 + key.below(5, 1), 280 + key.below(40, 2));
    table += fmt::format("{}O,{}N,{},{}\n", std::string(a, 'C'), std::string(b, 'C'), t,
                         10 * a - 10 * b + t);
  }
  options.input.smiles_columns = {"solute", "solvent"};
  options.input.descriptor_columns = {"T"};
  options.schedule.epochs = 60;
  options.split.test = 0.2;
  for (const bool shared : {true, false}) {
    options.network.shared_encoder = shared;
    const TrainResult result = trained(table);
    EXPECT_GT(result.test.mean.r2, 0.97);
    result.model.save(scratch / "m.mw");
  }
  options.input = {};
  const Model model = Model::load(scratch / "m.mw");
  const Rows rows = predicted(model, "T;solvent;solute\n300,5;CCN;CCCO\n;CCN;CO\nwarm;C1;CO\n");
  EXPECT_EQ(std::stof(rows.at(1).at(3)),
            Predictor(model).predict({"CCCO", "CCN"}, std::vector{300.5}).at(0).values.at(0));
  EXPECT_EQ(rows.at(2).back(), "error: the descriptor \"T\" is missing");
  EXPECT_THAT(rows.at(3).back(),
              HasSubstr("unclosed ring; the descriptor \"T\", \"warm\", is not a number"));
  EXPECT_FAILS(predicted(model, "solvent,smiles,T\nCCN,CCCO,300.5\n"), FileError,
               "\"solute\", \"solvent\"; name their columns");
  EXPECT_FAILS(predicted(model, "smiles,T\nCCO,300\n"), FileError, "takes 2 molecules in a row");
  EXPECT_FAILS(Predictor(model).predict_one("CCO"), ShapeError, "takes 2 and 1 in each row");
}

class Resuming : public RealTables {
 protected:
  Resuming() {
    options.target_columns = {"size", "has_n"};
    options.splits_column = "set";
    options.state_path = scratch / "state";
  }

  std::string finished_bytes() {
    trained(toy_table()).model.save(scratch / "m.mw");
    return detail::read_file(scratch / "m.mw");
  }
};

TEST_F(Resuming, EndsInTheSameBitsWhereverItWasStopped) {
  options.ensemble_size = 2;
  options.train_on_all = options.network.batch_norm = true;
  options.network.dropout = 0.1;
  options.schedule.epochs = 3;
  options.schedule.batch_size = 64;
  for (const OptimizerKind optimizer : {OptimizerKind::kAdam, OptimizerKind::kShampoo}) {
    options.schedule.optimizer = optimizer;
    options.resume = false;
    options.on_progress = {};
    const std::string unbroken = finished_bytes();
    Index steps = 0;
    options.on_progress = [&](const TrainProgress&) {
      if (++steps % 3 == 0) throw std::logic_error("stop");
    };
    std::string resumed;
    for (; resumed.empty(); options.resume = true) {
      try {
        resumed = finished_bytes();
      } catch (const std::logic_error&) {
        ASSERT_LT(steps, 60);  // No step is taken twice.
      }
    }
    EXPECT_GT(steps, 30);
    EXPECT_TRUE(resumed == unbroken);
  }
}

TEST_F(Resuming, RefusesAnotherRunOrADamagedState) {
  options.resume = true;
  options.save_seconds = 0;
  finished_bytes();
  EXPECT_THAT(messages, Contains(HasSubstr("training starts afresh")));
  EXPECT_FAILS(trained(toy_table() + "CCCl,1,0,chloro,train\n"), FileError, "differed in its data");
  EXPECT_FAILS(Model::load(options.state_path), FileError, "the state of a training");
  options.seed = 1;
  EXPECT_FAILS(finished_bytes(), FileError, "differed in its seed");
  scratch.write("state", detail::read_file(options.state_path).substr(0, 999));
  EXPECT_FAILS(finished_bytes(), FileError, "state: cannot resume: the checksum");
  options.resume = false;
  finished_bytes();
  EXPECT_EQ(detail::read_file(scratch / "state.old").size(), 999U);
}

// The stored run was stopped in its second network.
TEST_F(Resuming, ReadsAStateOfVersion1) {
  std::filesystem::copy(fixture("state_v1/model.mw.state"), scratch / "state");
  options = {.splits_column = "set",
             .network = {.width = 4, .head_width = 4},
             .schedule = {.epochs = 400, .batch_size = 2},
             .ensemble_size = 2,
             .state_path = scratch / "state"};
  const auto predicted = [&] {
    return tensor<float>(
        Predictor(train(fixture("state_v1/data.csv"), options).model).predict_one("CCO").values);
  };
  options.resume = true;
  options.on_progress = [](const TrainProgress& now) { EXPECT_EQ(now.network, 2); };
  const Tensor resumed = predicted();
  options.resume = false;
  options.on_progress = {};
  EXPECT_THAT(resumed,
              TensorNear(predicted(), 1e-3));  // It may have run on another instruction set.
}

}  // namespace
}  // namespace molweave
