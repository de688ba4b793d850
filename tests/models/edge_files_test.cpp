#include <fmt/format.h>

#include "helpers/experiments.hpp"

namespace ganglion::test::edge_files_test {
namespace {

using floats = std::vector<float>;

/// Every unit starts at 1, so after a step it holds the sum of the weights into it.
std::string net_of(const std::string& text, const std::string& keys = "",
                   const std::string& file = "'wires'") {
  write_file("wires", text);
  return fmt::format(
      "model.kind = 'network'\nrun.steps = 1\nlayer = [{{ name = 'n', unit = 'linear', initial = 1 "
      "}}]\n"
      "[[connect]]\nfrom = 'n'\nto = 'n'\npattern = 'edges'\nfile = {}\n{}",
      file, keys);
}

floats sums(const std::string& net, const overrides& changes = {}) {
  return run(net, changes).values("outputs");
}

std::string notes_on(const std::string& net) {
  std::string all;
  for (const std::string& note : experiment(parse_toml(net), builtin_types()).notes()) {
    all += note;
  }
  return all;
}

TEST_CASE("one graph reads the same in every form of edge file") {
  for (const std::string text : {
           "0 1 0.5\n1 2 3\n2 0 4\n",
           "a;b;0,5\nb;c;3\nc;a;4\n",
           "a;b;0,5\nb;c;3,0\nc;a;4,0\n",
           "a b 0,5\nb c 3,0\nc a 4,0\n",
           "a|b|0.5\nb|c|3\nc|a|4\n",
           "% it's \"mine\n0 1 0.5\n# 2 1\n#2 1 9\n1 2 3\n2 0 4\n",
           "# weight target source\n0.5 1 0\n3 2 1\n4 0 2\n",
           "id,source,target,type,strength\n1,a,b,x,0.5\n2,b,c,x,3\n3,c,a,y,4\n",
           "3 3\n0 1 0.5\n1 2 3\n2 0 4\n",
           "3 3 3\n1 2 0.5\n2 3 3\n3 1 4\n",
           "3\n0 1 0.5\n1 2 3\n2 0 4\n",
           "%%MatrixMarket matrix coordinate real general\n%\n3 3 3\n1 2 .5\n2 3 3\n3 1 4e0\n",
           "%%MatrixMarket matrix array real general\n3 3\n0\n0\n4\n0.5\n0\n0\n0\n3\n0\n",
           ",a,b,c\na,0,0.5,0\nb,0,0,3\nc,4,0,0\n",
           "from;a;b;c\nc;4;;\na;;0,5;\nb;;;3\n",
           "a b c\na 0 0.5 0\nb 0 0 3\nc 4 0 0\n",
           ",0,1,2\n0,0.0,0.5,0.0\n1,0.0,0.0,3.0\n2,4.0,0.0,0.0\n",
           // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one file on two lines
           "a b {'weight': 0.5, 'note': 'x, y'}\nb c {'n': (1, 2), 'weight': np.float64(3.0)}\nc a "
           "{'weight': 4}\n",
           "1001,1002,0.5\n1002,5003,3\n5003.0,1001,4\n",
           "900000000000000001 900000000000000002 0.5\n900000000000000002 900000000000000003 3\n"
           "900000000000000003 900000000000000001 4\n",
       }) {
    INFO(text);
    CHECK(sums(net_of(text)) == floats{4, 0.5, 3});
  }
}

TEST_CASE("a symmetric matrix gives both ways once and keeps its lone units") {
  const std::string text = "%%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n2 1\n3 2\n";
  CHECK(sums(net_of(text)) == floats{1, 2, 1, 0});
  CHECK(sums(net_of(text, "both_ways = true")) == floats{1, 2, 1, 0});
  CHECK(sums(net_of("%%MatrixMarket matrix coordinate integer skew-symmetric\n2 2 1\n2 1 5\n")) ==
        floats{5, -5});
}

TEST_CASE("a note tells of each other reading and the key that it names works") {
  const std::string counted = "3 2\n0 1\n1 2\n";
  check_holds(notes_on(net_of(counted)), {"wires:1", "counts", "format = \"delimited\""});
  CHECK(sums(net_of(counted)) == floats{0, 1, 1});
  CHECK(sums(net_of(counted, "", "{ path = 'wires', format = 'delimited' }")) ==
        floats{0, 1, 2, 0});

  const std::string tags = "a b\n#c a\nb a\n";
  check_holds(notes_on(net_of(tags)), {"wires:2", "comment = \"\""});
  CHECK(sums(net_of(tags, "", "{ path = 'wires', comment = '' }")) == floats{2, 1, 0});

  check_holds(notes_on(net_of("0 9\n9 0\n")), {"taken for names"});
  CHECK(sums(net_of("0 9\n9 0\n", "names = false")).size() == 10);
  CHECK(sums(net_of("0 9\n9 0\n"), {"layer.n.size=12"}).at(9) == 1);
  check_holds(notes_on(net_of("AVAL,b\nb,aval\n")), {"'AVAL' and 'aval'", "different units"});

  const std::string square = "0 1 1\n1 0 0\n1 0 0\n";
  check_holds(refusal(net_of(square)), {"square matrix", "format = \"adjacency\""});
  CHECK(sums(net_of(square, "", "{ path = 'wires', format = 'adjacency' }")) == floats{2, 1, 1});
  check_holds(refusal(net_of("a;b;1,250\nb;c;2,500\n")), {"decimal = ", "file = { path"});
  CHECK(sums(net_of("a;b;1,250\nb;c;2,500\n", "", "{ path = 'wires', decimal = ',' }")) ==
        floats{0, 1.25, 2.5});
}

TEST_CASE("all of a layer's files decide together whether its numbers are names") {
  write_file("few", "0 5 7\n");
  const std::string net = net_of("0 1\n1 2\n2 3\n3 4\n4 5\n");
  CHECK(sums(net + "[[connect]]\nfrom = 'n'\nto = 'n'\npattern = 'edges'\nfile = 'few'") ==
        floats{0, 1, 1, 1, 1, 8});
}

TEST_CASE("rows and weights are chosen by their columns") {
  const std::string text = "pre,post,type,count\na,b,chemical,2\nb,c,gap,n/a\na,c,chemical,6\n";
  const std::string keys = "weight_column = 'count'\nwhere = { Type = 'chemical' }\nscale = 0.5";
  CHECK(sums(net_of(text, keys)) == floats{0, 1, 3});
  CHECK(sums(net_of(text, "",
                    "{ path = 'wires', weight_column = 4, where = { type = ['chemical'] } }")) ==
        floats{0, 2, 6});
  check_holds(refusal(net_of(text, "where = { type = 'Chemical' }")), {"no edge", "'chemical'"});
  check_holds(refusal(net_of(text, "where = { tipe = 'gap' }")), {"did you mean 'type'?"});
  check_holds(refusal(net_of(text, keys + "\nweight = 1")), {"remove one"});
}

TEST_CASE("a damaged edge file is refused at its line") {
  check_holds(refusal(net_of("source,target,weight\nx,y,tbd\nb,c,1\nc,b,2\n")),
              {"wires:2", "'tbd'"});
  check_holds(refusal(net_of("a,b,tbd\nb,c,1\nc,a,2\n")), {"wires:1", "'tbd'"});
  check_holds(refusal(net_of("%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1\n")),
              {"1 of 2 entries"});
  check_holds(refusal(net_of("%%MatrixMarket matrix coordinate real general\n3 3 1\n0 2 1\n")),
              {"wires:3", "'0'"});
  check_holds(refusal(net_of("a b {}\nb c\n")), {"wires:2", "dict"});
}

TEST_CASE("an edge file with bytes changed at random is read or refused and never crashes") {
  const std::string_view alphabet = ",; \n'{}:%#-0139e";
  const randomness random(1, "mutation");
  std::size_t read = 0;
  for (const std::string original :
       {"%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n", "3 2\n1 2\n2 3\n",
        ",a,b\na,0,1\nb,2,0\n", "a b {'weight': 2}\nb c {}\n"}) {
    for (std::uint32_t trial = 0; trial < 300; ++trial) {
      std::string text = original;
      for (std::uint32_t change = 0; change <= trial % 4; ++change) {
        text[random.below(static_cast<std::uint32_t>(text.size()), {trial, change})] =
            alphabet[random.below(static_cast<std::uint32_t>(alphabet.size()), {trial, change, 1})];
      }
      INFO(text);
      read += refusal(net_of(text)) == "nothing was thrown" ? 1 : 0;
    }
  }
  CHECK(read > 100);
}

TEST_CASE("a DIMACS file may have lines of no use and may count both ways") {
  const auto colouring_of = [](const std::string& text, const std::string& keys = "") {
    write_file("g.col", text);
    return "model = { kind = 'colouring', colours = 3, graph = { path = 'g.col'" + keys + " } }";
  };
  const std::string edges = "d 2 L2\nv 0.1 0.2\nx SEED 4\ne 1 2\ne 2 3\n";
  CHECK(run(colouring_of("p edge 3 2\n" + edges)).result<std::int64_t>("edges") == 2);
  check_holds(notes_on(colouring_of("p edge 3 4\n" + edges)), {"both ways"});
  check_holds(refusal(colouring_of("p edge 3 4\ne 1 2\ne 2 1\n")),
              {"2 of 4", "cut short", "strict = false"});
  check_holds(notes_on(colouring_of("p edge 3 3\n" + edges, ", strict = false")), {"2 of 3"});
}

TEST_CASE("no edge is dropped or invented at the top of a file") {
  const auto fault = [](const std::string& text) {
    return message_of([&] { sums(net_of(text)); });
  };
  check_holds(fault("a b c\nb c\nc a\n"), {"wires:1", "3 values"});
  check_holds(fault("a b # first\nb c\nc a\n"), {"wires:1"});
  check_holds(fault("source,target,weight\n"), {"no edges"});
  check_holds(fault("target,weight\npond,0.5\nbarn,1.25\n"), {"a source and a target"});
  check_holds(fault("New York Boston {'weight': 2}\nBoston Bath {}\n"), {"wires:1", "blanks"});
  CHECK(sums(net_of("a,b,weight\na,c,1\nc,b,2\n")) == floats{0, 1, 2});
  CHECK(sums(net_of("4 1\n4 2\n4 3\n")) == floats{0, 1, 1, 1, 0});
  CHECK(sums(net_of("3 2\n2 1\n1 0\n"), {"layer.n.size=4"}) == floats{1, 1, 1, 0});
}

TEST_CASE("a square below names alone is not taken for edges") {
  const std::string text = "a,b,c\n0,1,2\n1,0,1\n2,1,0\n";
  check_holds(message_of([&] { sums(net_of(text)); }), {"format = \"adjacency\""});
  CHECK(sums(net_of(text, "", "{ path = 'wires', format = 'adjacency' }")) == floats{3, 2, 3});
}

}  // namespace
}  // namespace ganglion::test::edge_files_test
