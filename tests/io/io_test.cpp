#include "molweave/io/detail/cell_text.h"
#include "molweave/io/detail/csv_writer.h"
#include "molweave/io/detail/files.h"
#include "molweave/io/detail/table_reader.h"
#include "support/files.h"
#include "support/tensors.h"

namespace molweave::detail {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

Rows rows_in(const std::string& name, std::string_view bytes) {
  return read_rows(Scratch().write(name, bytes));
}

void write_whole(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path, OutputFile::Compression::kIfNamedGz);
  file.write(bytes);
  file.commit();
}

TEST(TableReader, ReadsOneTableHoweverItWasSaved) {
  const Rows expected = {{"a", "b"}, {"é", "1"}};
  for (const std::string& bytes :
       {"a,b\né,1\n"s, "a,b\r\né,1"s, "a,b\ré,1\r"s, "a;b\né;1\n"s, "a\tb\né\t1\n"s,
        "\xef\xbb\xbf\"a\", \"b\" \n\n,\né,\"1\"\n"s, "a,b\n\xe9,1\n"s,
        "\xff\xfe"
        "a\0,\0b\0\n\0\xe9\0,\0"
        "1\0"s,
        "\xfe\xff\0a\0,\0b\0\n\0\xe9\0,\0"
        "1"s}) {
    EXPECT_EQ(rows_in("table.csv", bytes), expected) << bytes;
  }
}

TEST(TableReader, KeepsAStrayQuoteToItsOwnRow) {
  EXPECT_EQ(
      rows_in("t.csv", "a,b\n\"5 inch,1\nx,2\n\"y\",3\n\"open,4\nz,5\n"),
      (Rows{{"a", "b"}, {"\"5 inch", "1"}, {"x", "2"}, {"y", "3"}, {"\"open", "4"}, {"z", "5"}}));
}

TEST(TableReader, CountsLinesThroughQuotedLineBreaks) {
  const Scratch scratch;
  TableReader reader(scratch.write("t.csv", "a,b\n\"x\r\ny\",1\n\nz,2\n"));
  Records records;
  while (reader.read_row(records)) {
  }
  ASSERT_EQ(records.size(), 3);
  EXPECT_EQ(records.cell(1, 0), "x\r\ny");
  EXPECT_EQ(records.line(1), 2);
  EXPECT_EQ(records.line(2), 5);
}

TEST(TableReader, ReadsSmilesLists) {
  EXPECT_EQ(rows_in("a.smi", "CCO  ethyl alcohol, pure\nC\nCC |$a;b$|\tx\n"),
            (Rows{{"CCO", "ethyl alcohol, pure"}, {"C"}, {"CC |$a;b$|", "x"}}));
  EXPECT_EQ(rows_in("a.smi", "smiles id y\nCCO 7 1.5\n"),
            (Rows{{"smiles", "id", "y"}, {"CCO", "7", "1.5"}}));
  EXPECT_EQ(rows_in("a.smi", "smiles\tfull name\ty\nCCO\t\t1\n"),
            (Rows{{"smiles", "full name", "y"}, {"CCO", "", "1"}}));
}

// Long enough to cross the reader's buffer many times, in every kind of cell.
TEST(TableReader, ReadsBackWhateverTheWriterWrites) {
  const std::vector<std::string> pieces = {",", "\"", "\n", "\r\n", "\r", " ",
                                           "a", "=",  "é",  ";",    "\t"};
  Rows rows(40, {"x", "y", "z"});
  for (Index seed = 0; seed < 20'000; ++seed) {
    rows.push_back({"r", "", ""});
    for (const Id piece : random_ids(seed % 7, std::ssize(pieces), seed))
      rows.back()[1 + seed % 2] += pieces[piece];
  }
  CsvWriter csv(/*verbatim=*/true);
  for (const auto& row : rows) {
    for (const std::string& cell : row) csv.add(cell);
    csv.end_row();
  }
  const Scratch scratch;
  for (const char* name : {"t.csv", "t.csv.gz"}) {
    write_whole(scratch / name, csv.text());
    EXPECT_TRUE(read_rows(scratch / name) == rows) << name;
  }
  EXPECT_TRUE(read_file(scratch / "t.csv.gz").starts_with("\x1f\x8b"));
}

TEST(TableReader, SaysWhyAFileCannotBeRead) {
  const Scratch scratch;
  write_whole(scratch / "whole.gz", "smiles\nCCO\n");
  const std::string zipped = read_file(scratch / "whole.gz");
  EXPECT_FAILS(rows_in("cut.gz", zipped.substr(0, zipped.size() - 6)), FileError,
               "cut.gz: cannot read: the gzip");
  EXPECT_FAILS(read_rows(scratch / "absent.csv"), FileError,
               "absent.csv: cannot read: No such file");
  EXPECT_FAILS(read_rows(scratch / "."), FileError, "Is a directory");
  EXPECT_FAILS(rows_in("a.xlsx", "PK\3\4\0\0"s), FileError, "not a text file");
  EXPECT_FAILS(rows_in("a.csv",
                       "\xff\xfe"
                       "a\0b"s),
               FileError, "UTF-16");
  EXPECT_FAILS(rows_in("a.csv", "a\n" + std::string(17 << 20, 'C')), FileError,
               "a.csv:2: the line is longer");
}

TEST(CellText, ReadsOnlyWholeFiniteNumbers) {
  EXPECT_EQ(parse_number("+1.5e2"), 150);
  EXPECT_EQ(parse_number("-1,25", ','), -1.25);
  for (const char* text : {"", "1 ", "1x", "nan", "inf", "1e999", "+-1", "1,5", "0x10"}) {
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
  }
}

TEST(CsvWriter, GuardsFormulasAndNothingElse) {
  CsvWriter csv(/*verbatim=*/false);
  for (const char* cell : {"=1+1", "@a", "-x", "+1+1", "=a,b", "-", "-1.5", "+2", "-1,33", "a=b"})
    csv.add(cell);
  csv.add(0.1F);
  EXPECT_EQ(csv.text(), "'=1+1,'@a,'-x,'+1+1,\"'=a,b\",-,-1.5,+2,\"-1,33\",a=b,0.1");
  EXPECT_EQ(csv.guarded_cells(), 5);
}

TEST(OutputFile, ReplacesOnlyOnCommit) {
  const Scratch scratch;
  const auto path = scratch.write("out", "earlier");
  OutputFile(path).write("abandoned");
  EXPECT_EQ(read_file(path), "earlier");
  EXPECT_THAT(scratch.names(), ElementsAre("out"));

  std::filesystem::create_symlink(path, scratch / "link");
  write_whole(scratch / "link", "later");
  EXPECT_EQ(read_file(path), "later");
  EXPECT_THAT(scratch.names(), ElementsAre("link", "out"));
}

TEST(OutputFile, SaysWhyItCannotWrite) {
  const Scratch scratch;
  EXPECT_FAILS(OutputFile(scratch / "no/out"), FileError, "no/out: cannot write: No such file");
  EXPECT_FAILS(OutputFile(scratch / "."), FileError, "Is a directory");
  EXPECT_FAILS(check_distinct(scratch / "./in", scratch.write("in", "")), FileError,
               "over an input");
  if (std::filesystem::exists("/dev/full")) {
    EXPECT_FAILS(write_whole("/dev/full", "x"), FileError, "No space left");
  }
}

}  // namespace
}  // namespace molweave::detail
