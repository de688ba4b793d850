#include <ganglion/plugin.hpp>

#include "helpers/experiments.hpp"
#include "helpers/program.hpp"

namespace ganglion::test::plugins_test {
namespace {

/// As it is after the steps of docs/extending.md.
void copy_example() {
  shell("cp -r $examples/plugin . && mkdir -p plugin/build && cp " GANGLION_EXAMPLE_PROGRAMS
        "/libspiking.so plugin/build");
}

TEST_CASE("the neuron of the manual spikes when it has gathered enough") {
  copy_example();
  shell("ganglion run plugin/driven.toml --json --set run.steps=3").json();
  check_holds(read_file(scratch_path("plugin/build/cells.csv")),
              {R"("cells.spike[2]","cells.charge[0]")", "\r\n1,0,0,0,0.2,0.4,0.6\r\n2,0,0,1,",
               "\r\n3,0,1,0,"});
}

TEST_CASE("a plug-in's types give the same bits at both grains and on workers and after a resume") {
  copy_example();
  const std::string flicker = "ganglion run plugin/flicker.toml --json ";
  const std::string set_mode = flicker + "--set run.mode=";
  for (const std::string mode : {"synchronous", "serial", "asynchronous"}) {
    const std::string in_mode = set_mode + mode;
    const auto wanted = shell(in_mode).json()["digest"];
    check_holds(read_file(scratch_path("plugin/build/spikes.txt")), {"step 40\t", "|"});
    CHECK(shell(in_mode + " --set machine.grain=unit").json()["digest"] == wanted);
    CHECK(shell(in_mode + " --processes 2").json()["digest"] == wanted);
    shell("rm -f half.ckpt; " + in_mode + " --stop-after 17 --checkpoint half.ckpt").json();
    CHECK(shell(in_mode + " --resume half.ckpt").json()["digest"] == wanted);
  }
}

TEST_CASE("check and machine run no code that only the file names") {
  copy_example();
  for (const std::string command : {"check", "machine"}) {
    const std::string line = "ganglion " + command + " plugin/flicker.toml";
    check_refused(line, {"libspiking.so", "was not loaded", "--plugin", "'chordal-ring'"});
    const finished_program trusted = shell(line + " --plugin plugin/build/libspiking.so");
    CHECK(trusted.status == 0);
    CHECK(trusted.err.empty());
  }
}

TEST_CASE("a plug-in's parameters are listed and checked from their one declaration") {
  copy_example();
  const std::string list = "ganglion list --plugin plugin/build/libspiking.so ";
  check_holds(shell(list).out, {"leaky", "chordal-ring", "raster", "light-sensor"});
  check_holds(shell(list + "leaky").out, {"leak", "0.1", "threshold"});
  check_holds(shell(list + "chordal-ring").out, {"chord", "of a short cut"});
  const std::string check =
      "ganglion check plugin/flicker.toml --plugin plugin/build/libspiking.so --set ";
  check_refused(check + "layer.cells.leak=2", {"leak", "at most 1"});
  check_refused(check + "machine.cord=2", {"did you mean 'chord'?"});
  check_refused(check + "actor.eye.period=1", {"period", "2"});
  check_refused(check + "actor.eye.node=8", {"node", "8"});
}

TEST_CASE("a library that cannot serve is refused with its cause and adds nothing") {
  const std::string list = "ganglion list --plugin ";
  check_refused(list + GANGLION_TEST_PLUGINS "/libold_plugin.so",
                {"libold_plugin.so", "built for ganglion 0.0.1", GANGLION_VERSION});
  check_refused(list + GANGLION_TEST_PLUGINS "/../lib/libganglion_support.so",
                {"no GANGLION_PLUGIN"});
  check_refused(list + "$examples/xor.toml", {"xor.toml", "give a shared library"});
  check_refused(list + "nowhere.so", {"nowhere.so", "No such file"});

  registry types = builtin_types();
  check_holds(message_of([&] { load_plugin(types, GANGLION_TEST_PLUGINS "/libgreedy_plugin.so"); }),
              {"'argmin'", "is taken"});
  CHECK_FALSE(types.reductions.has("spare"));
  CHECK(types.plugins.empty());
}

}  // namespace
}  // namespace ganglion::test::plugins_test
