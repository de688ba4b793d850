#include <ganglion/random.hpp>

#include "models/data_helpers.hpp"

namespace ganglion::test::text_data_test {
namespace {

using names = std::vector<std::string>;

TEST_CASE("a table reads the same however it was saved") {
  for (const std::string text : {
           "leaf size,mass,kind\n1.5,-2,oak\n3,4.25,elm\n",
           "leaf size,mass,kind\r\n1.5,-2,oak\r\n3,4.25,elm",
           "leaf size,mass,kind\r1.5,-2,oak\r3,4.25,elm\r",
           "\uFEFFleaf size,mass,kind\n1.5,-2,oak\n3,4.25,elm\n",
           "leaf size;mass;kind\n1,5;-2;oak\n3;4,25;elm\n",
           "sep=;\nleaf size;mass;kind\n1.5;-2;oak\n3;4.25;elm\n",
           "leaf size\tmass\tkind\n1,5\t-2\toak\n3\t4,25\telm\n",
           "leaf size\tmass\tkind\n1.5\t\t-2\toak\n3\t4.25\t\t\telm\n",
           "leaf_size  mass  kind\n  1.5   -2   oak\n  3 \t 4.25 elm \n",
           "\"leaf size\",\"mass\",\"kind\"\n\"1,5\",\"-2\",\"oak\"\n\"3\",\"4,25\",\"elm\"\n",
           " Leaf Size , MASS , Kind \n1.5, -2, oak\n3, 4.25, elm\n",
           "Trees of the park\n\nleaf size,mass,kind\n1.5,-2,oak\n\n,,\n3,4.25,elm\n\n\n",
           "Trees 2020,,\nMeasured by:,the class,\nleaf size,mass,kind\n1.5,-2,oak\n3,4.25,elm\n",
           "leaf size,mass,kind\ncm,g,\n1.5,-2,oak\n3,4.25,elm\n",
           "leaf size,mass,kind,\n1.5,-2,oak,\n3,4.25,elm,\n",
           ",leaf size,mass,kind\n0,1.5,-2,oak\n1,3,4.25,elm\n",
           "# leaf size,mass,kind\n15e-1,\u22122.0,oak\n+3,425E-2,elm\n",
           "kind,leaf size,mass\noak,1.5,-2\nelm,3,4.25\n",
       }) {
    INFO(text);
    const dataset data = load(text, "label = 'kind'");
    CHECK(data.train.inputs.values == floats{1.5, -2, 3, 4.25});
    CHECK(data.class_names == names{"elm", "oak"});
    CHECK(data.train.classes == std::vector<std::uint32_t>{1, 0});
  }
}

TEST_CASE("a table without a header keeps its first row") {
  CHECK(inputs_of("1.5,-2,oak\n3,4.25,elm\n", "label = 3") == floats{1.5, -2, 3, 4.25});
  CHECK(inputs_of("My numbers\n1 2\n3 4\n") == floats{1, 2, 3, 4});
  CHECK(inputs_of("7\n8\n") == floats{7, 8});
}

TEST_CASE("what could be read in two ways is refused with the key that settles it") {
  const std::string grouped = "a;b\n1,234;5\n2,500;6\n";
  check_holds(fault_in(grouped), {"rows:2", "'1,234'", "decimal = \",\"", "thousands = \",\""});
  CHECK(inputs_of(grouped, "decimal = ','") == floats{1.234F, 5, 2.5, 6});
  CHECK(inputs_of(grouped, "thousands = ','") == floats{1234, 5, 2500, 6});

  const std::string numbered = "0,1\n0.5,0.25\n";
  check_holds(fault_in(numbered), {"rows:1", "header = true or false"});
  CHECK(inputs_of(numbered, "header = true") == floats{0.5, 0.25});
  CHECK(inputs_of(numbered, "header = false") == floats{0, 1, 0.5, 0.25});

  const std::string latin =
      "gr\xF6\xDF"
      "e,b\n1,2\n";
  check_holds(fault_in(latin), {"rows:1", "encoding"});
  CHECK(load(latin, "encoding = 'windows-1252'").input_names == names{"größe", "b"});
}

TEST_CASE("a damaged table is refused at its line") {
  check_holds(fault_in("a,b\n1,2\n3,4\n5"), {"rows:4", "truncated"});
  check_holds(fault_in("a,b\n1,2\n3,4,5\n6,7\n"), {"rows:3", "3 values"});
  check_holds(fault_in("a,b\n1,2\n3,4x\n5,6\n"), {"rows:3", "column 2 ('b')", "'4x'"});
  check_holds(fault_in("a,b\n1,2\n3,1e39\n"), {"rows:3", "too large"});
  check_holds(fault_in("a,b\n1,2\n3,\"4\n5,6\n"), {"rows:3", "quote"});
  check_holds(fault_in("a,b\n", "label = 'b'"), {"only one line"});
  check_holds(fault_in(""), {"empty"});
}

TEST_CASE("a missing value is an error unless it is dropped or filled") {
  for (const std::string gap : {"", "?", "NA", "nan", "#N/A"}) {
    const std::string text = "a,b\n1,2\n3," + gap + "\n5,8\n";
    check_holds(fault_in(text), {"rows:3", "column 2 ('b')", "missing = \"drop\""});
    CHECK(inputs_of(text, "missing = 'drop'") == floats{1, 2, 5, 8});
    CHECK(inputs_of(text, "missing = 'mean'") == floats{1, 2, 3, 5, 5, 8});
  }
}

TEST_CASE("columns can be chosen or ignored and the test file's are matched by name") {
  const std::string text = "id,a,b,note\n1,2,3,x\n4,5,6,y\n";
  CHECK(inputs_of(text, "columns = ['b', 2]") == floats{3, 2, 6, 5});
  CHECK(inputs_of(text, "ignore = ['ID', 'note']") == floats{2, 3, 5, 6});
  check_holds(fault_in(text), {"'note'", "ignore"});
  check_holds(fault_in(text, "label = 'nose'"), {"test.toml:2: label", "did you mean 'note'?"});
  write_file("more", "B;A\n30;20\n");
  CHECK(load(text, "columns = ['a', 'b']\ntest = 'more'").test().inputs.values == floats{20, 30});
}

TEST_CASE("scales are fitted on the training rows and a constant column stays finite") {
  const std::string text = "2,0.1\n4,0.1\n";
  CHECK(inputs_of(text, "scale = 'standard'") == floats{-1, 0, 1, 0});
  CHECK(inputs_of(text, "scale = 'unit'") == floats{0, 0, 1, 0});
  CHECK(inputs_of(text, "scale = 2") == floats{1, 0.05F, 2, 0.05F});
  CHECK(load(text, "scale = 'unit'\ntest = [[8, 0.1]]").test().inputs.values == floats{3, 0});
}

TEST_CASE("a held-out share is not trained on") {
  const dataset data = load("1\n2\n3\n4\n5\n6\n7\n8\n", "holdout = 0.25");
  CHECK(data.test().inputs.rows == 2);
  floats all = data.train.inputs.values;
  std::ranges::copy(data.test().inputs.values, std::back_inserter(all));
  CHECK(std::ranges::is_permutation(all, floats{1, 2, 3, 4, 5, 6, 7, 8}));
  check_holds(fault_in("1\n2\n", "holdout = 0.1"), {"leaves none to test on"});
}

TEST_CASE("classes are sorted by value where they are numbers and can be given names") {
  const std::string text = "5,10\n6,2\n7,2.0\n";
  CHECK(load(text, "label = 2").class_names == names{"2", "10"});
  CHECK(load("5,2\n6,0\n", "label = 2\nlabel_names = ['x', 'y', 'z']").class_names ==
        names{"x", "z"});
  check_holds(fault_in(text, "label = 2\nlabel_names = ['x']"), {"no name for the label '2'"});
  write_file("labels", "kind\nred oak\nelm\n");
  CHECK(load("1\n2\n", "train_labels = 'labels'").class_names == names{"elm", "red oak"});
  check_holds(fault_in("1\n2\n3\n4\n", "train_labels = 'labels'"), {"3 labels", "4 rows"});
}

TEST_CASE("a FANN file is known by its first line") {
  const dataset data = load("2 3 2\n1 2 3\n0 1\n4 5 6\n0.9 0.1\n");
  CHECK(data.train.inputs.values == floats{1, 2, 3, 4, 5, 6});
  CHECK(data.train.classes == std::vector<std::uint32_t>{1, 0});
  check_holds(fault_in("900 4 2\n1 2 3 4\n0 1\n"), {"900"});
  CHECK(inputs_of("2 3 2\n1 2 3\n4 5 6\n").size() == 9);
}

TEST_CASE("a table with bytes changed at random is read or refused and never crashes") {
  const std::string original = "title\na;b;c\n1,5;2;\"x y\"\n3;4;z\n5;6,25;z\n";
  const std::string_view alphabet = ",;\t \n\r\".-e09#?\xC3";
  const randomness random(1, "mutation");
  std::size_t read = 0;
  for (std::uint32_t trial = 0; trial < 1500; ++trial) {
    std::string text = original;
    for (std::uint32_t change = 0; change <= trial % 8; ++change) {
      text[random.below(static_cast<std::uint32_t>(text.size()), {trial, change})] =
          alphabet[random.below(static_cast<std::uint32_t>(alphabet.size()), {trial, change, 1})];
    }
    INFO("trial ", trial);
    read += fault_in(text, "label = 3") == "nothing was thrown" ? 1 : 0;
  }
  CHECK(read > 100);
}

TEST_CASE("a header of wavelengths is not taken for a row") {
  const std::string spectra = "400,450,500\n0.1,0.2,0.3\n0.2,0.1,0\n0.5,0.25,0.5\n";
  check_holds(fault_in(spectra), {"rows:1", "header = true or false"});
  CHECK(load(spectra, "header = true").train.inputs.rows == 3);
  CHECK(load("1,2,3\n4,5,6\n7,8,9\n1,1,1\n").train.inputs.rows == 4);
}

TEST_CASE("marks for what is missing are no classes, but for those that are also words") {
  for (const std::string mark : {"NaN", "null", "#N/A", "?"}) {
    check_holds(fault_in("x,y\n1,cat\n2," + mark + "\n", "label = 'y'"),
                {"rows:3", "label is missing"});
  }
  const dataset regions = load("x,y\n1,EU\n2,NA\n", "label = 'y'");
  CHECK(regions.class_names == std::vector<std::string>{"EU", "NA"});
  check_holds(regions.notes.at(0), {"'NA' counts as a class"});
}

TEST_CASE("a column that floats would blur gets a note") {
  check_holds(load("t,x\n1700000001,1\n1700000009,2\n").notes.at(0),
              {"'t'", "spans 8", "subtract"});
  CHECK(load("t,x\n1700000001,1\n1800000009,2\n").notes.empty());
}

TEST_CASE("a table reads the same in the forms that other programs write") {
  for (const std::string text : {
           "# a b kind\n1.5 -2 oak\n# 7 elm\n3 4.25 elm\n",
           "a|b|kind\n1.5|-2|oak\n3|4.25|elm\n",
           "id,a,b,kind\n7,1.5,-2,oak\n3,3,4.25,elm\n",
           "Unnamed: 0,a,TreeId,b,kind\n0,1.5,t9,-2,oak\n1,3,t4,4.25,elm\n",
           "part,leaf,stem,\nmeasure,size,size,kind\ntree,,,\n4,1.5,-2,oak\n9,3,4.25,elm\n",
           // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one file on three lines
           "% oaks\n@RELATION t\n@attribute 'a a' real\n@attribute b numeric\n@attribute kind "
           "{oak, 'elm'}\n"
           "@data\n{0 1.5, 1 -2}\n% more\n3, 4.25, 'elm' % last\n",
       }) {
    INFO(text);
    const dataset data = load(text, "label = 'kind'");
    CHECK(data.train.inputs.values == floats{1.5, -2, 3, 4.25});
    CHECK(data.class_names == names{"elm", "oak"});
  }
  CHECK(load(",leaf,leaf,stem,stem\n,mean,std,mean,std\n0,1,2,3,4\n1,5,6,7,8\n").input_names ==
        names{"leaf mean", "leaf std", "stem mean", "stem std"});
  const std::string lrn = "# ESOM\n% 2\n% 4\n% 9\t1\t0\t1\n% Key\ta\tskipped\tb\n1\t5\t0\t6\n";
  CHECK(inputs_of(lrn + "2\t7\t0\t8\n") == floats{5, 6, 7, 8});
  check_holds(fault_in(lrn), {"2 rows", "cut short"});
  CHECK(inputs_of("2 6 3\n1 2 3\n4 5 6\n0 1 0\n7 8 9\n1 2 3\n1 0 0\n") ==
        floats{1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3});
  CHECK(inputs_of("1 5 1\n1 2\n3 4\n5\n1\n") == floats{1, 2, 3, 4, 5});
  CHECK(load("a,k\n1,cam\n3,tao", "label = 'k'\nencoding = 'windows-1258'").class_names ==
        names{"cam", "tao"});
}

TEST_CASE("a column of ids is an input only if it is asked for or its values recur") {
  check_holds(load("id,a\n1,5\n2,6\n").notes.at(0), {"'id'", "numbers the rows"});
  CHECK(inputs_of("id,a\n1,5\n2,6\n", "row_numbers = false") == floats{1, 5, 2, 6});
  CHECK(inputs_of("id,a\n1,5\n2,6\n", "columns = ['id']") == floats{1, 2});
  CHECK(inputs_of("index,acid\n1.5,5\n1.25,6\n") == floats{1.5, 5, 1.25, 6});
  write_file("labels", "id,kind\n1,oak\n2,elm\n");
  CHECK(load("5\n6\n", "train_labels = 'labels'").class_names == names{"elm", "oak"});
}

TEST_CASE("truths are 1 and 0 and each category is an input that is not scaled") {
  const std::string text = "coast,wet,size\nnorth,True,2\neast,FALSE,4\nnorth,true,6\n";
  const dataset data = load(text, "scale = 2\ntest = [['south', false, 8]]");
  CHECK(data.input_names == names{"coast: east", "coast: north", "wet", "size"});
  CHECK(data.train.inputs.values == floats{0, 1, 0.5, 1, 1, 0, 0, 2, 0, 1, 0.5, 3});
  CHECK(data.test().inputs.values == floats{0, 0, 0, 4});
  check_holds(data.notes.back(), {"'south'", "no training row"});
  CHECK(inputs_of("cap,smell\nx,a\nb,a\nx,n\n", "label = 'smell'") == floats{0, 1, 1, 0, 0, 1});
  check_holds(fault_in("doors,b\n2,1\n5more,1\n2,1\n"), {"'5more'", "categories"});
  CHECK(inputs_of("doors,b\n2,1\n5more,1\n2,1\n", "categories = ['doors']") ==
        floats{1, 0, 1, 0, 1, 1, 1, 0, 1});
}

TEST_CASE("a header costs no row and gives none") {
  CHECK(inputs_of("# of rooms,2020\n1,2\n2,3\n", "header = true") == floats{1, 2, 2, 3});
  CHECK(inputs_of("# a b\n1,2\n2,3\n", "header = true\nlabel = 'b'") == floats{1, 2});
  CHECK(inputs_of("# a,b,y\ncm,cm,-\n5,2,0\n2,3,1\n", "label = 'y'") == floats{5, 2, 2, 3});
  CHECK(inputs_of(",sales,sales\n,2020,2021\n0,1.5,2.5\n1,2.5,3.5\n") ==
        floats{1.5, 2.5, 2.5, 3.5});
  CHECK(inputs_of("a,b,y\n5,2,y\n2,3,n\n", "label = 'y'") == floats{5, 2, 2, 3});
}

TEST_CASE("test rows are read by the names and categories of the training rows") {
  write_file("more", "t,c,y\nsmall,1.0,p\n");
  const std::string keys = "label = 'y'\ntest = 'more'\ncategories = ['c']";
  const std::string training = "c,t,y\n1,big,p\n2,small,q\n1,small,p\n2,big,q\n";
  CHECK(load(training, keys).test().inputs.values == floats{1, 0, 0, 1});
  write_file("more", "t,c,y\nsmall,red,p\n");
  CHECK(load("c,t,y\nred,big,p\nblue,small,q\nred,small,p\n", "label = 'y'\ntest = 'more'")
            .test()
            .inputs.values == floats{0, 1, 0, 1});
}

}  // namespace
}  // namespace ganglion::test::text_data_test
