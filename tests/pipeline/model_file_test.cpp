#include <nlohmann/json.hpp>

#include <cstring>

#include "molweave/io/detail/files.h"
#include "molweave/models/detail/safetensors.h"
#include "molweave/molweave.h"
#include "support/files.h"
#include "support/tensors.h"

namespace molweave {
namespace {

std::string stored_bytes() { return detail::read_file(fixture("model_v1.mw")); }

Model load_bytes(std::string_view bytes) { return Model::load(Scratch().write("m.mw", bytes)); }

// The stored model with a change, and a checksum that is right for it.
Model load_changed(const std::function<void(detail::TensorFile&)>& change) {
  detail::TensorFile file = detail::decode_tensor_file(stored_bytes());
  change(file);
  return load_bytes(detail::encode_tensor_file(file));
}

Model load_with(const std::string& section, const std::string& before, const std::string& after) {
  return load_changed([&](detail::TensorFile& file) {
    std::string& text = file.metadata.at(section);
    text.replace(text.find(before), before.size(), after);
  });
}

// The tolerance covers rounding between instruction sets.
TEST(ModelFile, OfVersion1PredictsWhatItDidWhenItWasWritten) {
  const Predictor predictor(Model::load(fixture("model_v1.mw")));
  EXPECT_THAT(predictor.model().warnings(), testing::IsEmpty());
  const Rows rows = read_rows(fixture("model_v1.expected.csv"));
  ASSERT_GT(rows.size(), 5U);
  for (std::size_t i = 1; i < rows.size(); ++i) {
    std::vector<float> expected;
    for (const int column : {1, 2, 4, 5, 6}) expected.push_back(std::stof(rows[i][column]));
    EXPECT_THAT(tensor<float>(predictor.predict_one(rows[i][0]).values),
                TensorNear(tensor<float>(expected), 1e-5));
  }
}

TEST(ModelFile, IsSavedAsItWasLoaded) {
  const Scratch scratch;
  Model::load(fixture("model_v1.mw")).save(scratch / "copy");
  EXPECT_TRUE(detail::read_file(scratch / "copy") == stored_bytes());
}

TEST(ModelFile, HasTheSafetensorsLayout) {
  const std::string bytes = stored_bytes();
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), 8);
  const auto header = nlohmann::json::parse(bytes.substr(8, length));
  EXPECT_EQ(length % 8, 0U);
  EXPECT_EQ(header["__metadata__"]["format_version"], "1");
  EXPECT_EQ(header["members.0.encoder.input.weight"]["shape"], nlohmann::json({86, 12}));
  EXPECT_EQ(header["members.1.head.1.weight"]["data_offsets"][1], bytes.size() - 8 - length);
}

TEST(ModelFile, IsRefusedWithABitFlippedOrCutShort) {
  const std::string bytes = stored_bytes();
  for (std::size_t place = 0; place < bytes.size(); place += place < 100 ? 1 : 199) {
    std::string damaged = bytes;
    damaged[place] = static_cast<char>(damaged[place] ^ (1 << place % 8));
    EXPECT_FAILS(load_bytes(damaged), FileError, "m.mw: ");
    EXPECT_FAILS(load_bytes(bytes.substr(0, place)), FileError, "m.mw: ");
  }
  EXPECT_FAILS(load_bytes(bytes + " "), FileError, "checksum");
  EXPECT_FAILS(load_bytes("smiles,y\nCCO,1\n"), FileError, "not a molweave model");
}

TEST(ModelFile, FromALaterVersionSaysSo) {
  EXPECT_FAILS(load_with("format_version", "1", "2"), FileError, "format version 2");
  EXPECT_FAILS(load_with("architecture", "dmpnn", "other"), FileError,
               "no model \"other\" in this version");
  EXPECT_FAILS(load_with("featurization", "cip", "tags"), FileError,
               "features that this version lacks");
}

TEST(ModelFile, MustBeConsistent) {
  EXPECT_FAILS(load_with("architecture", "\"width\":12", "\"width\":13"), FileError,
               "expected [86, 13]");
  EXPECT_FAILS(load_with("architecture", "\"depth\":3", "\"depth\":1000000000"), FileError,
               "depth is");
  EXPECT_FAILS(load_with("architecture", "\"members\":2", "\"members\":3"), FileError,
               "is missing");
  EXPECT_FAILS(load_with("targets", "[", "{"), FileError, "malformed");
  const auto spoil = [](detail::TensorFile& file) {
    file.tensors.begin()->second = file.tensors.begin()->second * kNan;
  };
  EXPECT_FAILS(load_changed(spoil), FileError, "not finite");
}

TEST(ModelFile, WarnsIfRdkitSeesMoleculesDifferently) {
  EXPECT_THAT(load_with("featurization", "CC(=O)N", "CC(=S)N").warnings(),
              testing::ElementsAre(testing::HasSubstr("other features than RDKit 2022.09")));
}

}  // namespace
}  // namespace molweave
