// Real processes, which are killed, frozen and starved of disk.

#include <fmt/format.h>

#include "helpers/experiments.hpp"
#include "helpers/program.hpp"
#include "input/experiment_file.hpp"

namespace ganglion::test::durability_test {
namespace {

const std::string map = "ganglion run $examples/fruit-map.toml --json --set model.iterations=3000 ";

std::string undisturbed_digest() {
  return shell(map).json()["digest"];
}

/// Starts the map in the background as `$host`, and waits for its first checkpoint. Its trace goes
/// to a pipe that is read only after `disturbance`, so the run cannot end before that.
finished_program disturb(const std::string& options, const std::string& disturbance) {
  return shell("rm -f run.ckpt pipe; mkfifo pipe; " + map + options +
               " --checkpoint run.ckpt --checkpoint-every 2 --trace pipe & host=$!; exec 3<pipe; "
               "until [ -e run.ckpt ]; do sleep 0.01; done; pgrep -P $host >workers; " +
               disturbance + "; cat <&3 >/dev/null; wait $host");
}

/// A zombie has ended, though nobody may have collected it yet.
bool workers_have_ended() {
  return shell(
             "for try in $(seq 100); do ps -o stat= -p $(paste -sd, workers) | grep -qv Z || exit "
             "0; "
             "sleep 0.05; done; exit 1")
             .status == 0;
}

void check_resumes(const std::string& options) {
  const auto resumed = shell(map + "--resume run.ckpt " + options).json();
  CHECK(resumed["digest"] == undisturbed_digest());
  CHECK(resumed["resumed_after"] < 3000);
}

TEST_CASE("a worker that is killed or frozen ends the run by name and fewer resume it") {
  for (const auto& [signal, cause] : {std::pair{"KILL", "has gone"}, std::pair{"STOP", "silent"}}) {
    const finished_program done =
        disturb("--processes 3", std::string("kill -") + signal + " $(tail -n 1 workers)");
    CHECK(done.status == 1);
    check_holds(done.err, {"worker ", " (127.0.0.1:", cause});
    CHECK(workers_have_ended());
    check_resumes("--processes 2");
  }
}

TEST_CASE("a lost worker ends even a run whose host is held up") {
  // Nobody reads the trace until the host has ended.
  const finished_program done =
      disturb("--processes 2", "kill -KILL $(cat workers); wait $host; exit");
  CHECK(done.status == 1);
  check_holds(done.err, {"worker 1"});
}

TEST_CASE("no worker outlives a host that is killed and not even a frozen one") {
  CHECK(disturb("--processes 3", "kill -STOP $(head -n 1 workers); kill -KILL $host").status ==
        137);
  CHECK(workers_have_ended());
  check_resumes("");
}

TEST_CASE("Ctrl-C and SIGTERM save first") {
  // The second is as `timeout` does it, and the third as a job's manager does.
  for (const std::string signals : {"-INT $host", "$host $host", "$host $(cat workers)"}) {
    const finished_program done = disturb("--processes 2", "kill " + signals);
    CHECK(done.status == 130);
    CHECK(workers_have_ended());
    const int step = shell(map + "--resume run.ckpt").json()["resumed_after"];
    check_holds(done.err, {"stopped after " + std::to_string(step) + " step", "'run.ckpt'"});
    check_resumes("");
  }
}

TEST_CASE("a disk that fills up leaves the last good checkpoint and no draft") {
  CHECK(shell(map + "--checkpoint run.ckpt --stop-after 5").json()["stopped_early"] == true);
  const std::string good = read_file(scratch_path("run.ckpt"));
  const finished_program done =
      shell("ulimit -f 4; " + map + "--checkpoint run.ckpt --resume run.ckpt");
  CHECK(done.status == 1);
  check_holds(done.err, {"cannot save the checkpoint 'run.ckpt'"});
  check_holds(done.out, {undisturbed_digest()});
  CHECK(read_file(scratch_path("run.ckpt")) == good);
  CHECK(!exists(scratch_path("run.ckpt.partial")));
}

TEST_CASE("a run whose folder is taken away still gives its result") {
  const finished_program done =
      shell("rm -f pipe; mkfifo pipe; mkdir gone; (cd gone; pipe=$OLDPWD/pipe; exec " + map +
            "--checkpoint run.ckpt --trace $pipe) & host=$!; exec 3<pipe; read -r _ <&3; "
            "rm -r gone; cat <&3 >/dev/null; wait $host");
  CHECK(done.status == 1);
  check_holds(done.err, {"cannot save the checkpoint 'run.ckpt'"});
  check_holds(done.out, {undisturbed_digest()});
}

TEST_CASE("a worker with TLS serves a host with a certificate and no other peer") {
  const finished_program done = shell(
      R"(
    new() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
              -subj /CN=$1 -keyout $1.key -out $1.pem $2 2>/dev/null; }
    signed='-CA authority.pem -CAkey authority.key -addext basicConstraints=CA:FALSE'
    server='-addext extendedKeyUsage=serverAuth' client='-addext extendedKeyUsage=clientAuth'
    new authority; new stranger "$client"; new host "$signed $client"; new roleless "$signed"
    new worker "$signed $server -addext subjectAltName=IP:127.0.0.1"
    new both "$signed -addext extendedKeyUsage=serverAuth,clientAuth"
    mkfifo address
    ganglion worker --port 0 --certificate worker.pem --key worker.key --authority authority.pem \
      >address 2>log & worker=$!
    read -r _ _ place <address
    try() { )" +
      map +
      R"(--set model.iterations=50 --set "machine.workers=['$place']" "$@" 2>&1; echo "status $?"; }
    as() { try --set "machine.tls={ certificate = '$PWD/$1.pem', key = '$PWD/$2.key', authority = '$PWD/$3.pem' }"; }
    try >plain
    as stranger stranger authority >stranger
    as host host stranger >doubter
    as host stranger authority >mismatched
    openssl s_client -connect $place -quiet -CAfile authority.pem >anonymous 2>&1
    for name in worker roleless both; do
      as $name $name authority >as-$name
      echo | openssl s_client -connect $place -quiet -cert $name.pem -key $name.key >by-$name 2>&1
    done
    (place=localhost:${place#*:}; as host host authority >misnamed)
    as host host authority >first
    rm worker.key
    as host host authority >second
    kill $worker)");
  const auto said = [](const char* name) { return read_file(scratch_path(name)); };
  CHECK(done.status == 0);
  check_holds(said("plain"), {"worker 1", "needs a certificate", "status 1"});
  check_holds(said("stranger"), {"worker 1", "valid certificate", "status 1"});
  check_holds(said("doubter"), {"worker 1", "certificate verify failed", "status 1"});
  check_holds(said("mismatched"), {"stranger.key", "private key", "status 2"});
  check_holds(said("anonymous"), {"certificate required"});
  for (const std::string name : {"worker", "roleless", "both"}) {
    check_holds(said(("as-" + name).c_str()), {name + ".pem", "clientAuth", "status 2"});
    check_holds(said(("by-" + name).c_str()), {"alert unsupported certificate"});
  }
  check_holds(said("misnamed"), {"hostname mismatch", "status 1"});
  const std::string digest = shell(map + "--set model.iterations=50").json()["digest"];
  check_holds(said("first"), {digest, "\"processes\":2", "status 0"});
  check_holds(said("second"), {digest, "status 0"});
}

TEST_CASE("a checkpoint of each format resumes and applies") {
  const std::string folder = "cd $examples/../tests/checkpoints; ";
  const auto whole = shell(folder + "ganglion run fruit.toml --json").json();
  for (const std::string saved :
       {"format-1.ckpt", "format-2.ckpt", "format-3.ckpt", "format-4.ckpt"}) {
    const auto resumed =
        shell(fmt::format("{}ganglion run fruit.toml --json --resume {}", folder, saved)).json();
    CHECK(resumed["resumed_after"] == 7);
    CHECK(resumed["digest"] == whole["digest"]);
    CHECK(resumed["results"] == whole["results"]);
    check_holds(shell(fmt::format("{}ganglion apply {} fruit.csv", folder, saved)).out,
                {R"(1,"cherry",0.42134827,0.5786517)"});
  }
}

TEST_CASE("a stored spiking net resumes with its spikes in flight and its plasticity") {
  const std::string run = "cd $examples/../tests/checkpoints; ganglion run spiking.toml --json ";
  CHECK(shell(run).json()["digest"] == "0f7c568a395fa0ca");
  CHECK(shell(run + "--resume spiking-4.ckpt").json()["digest"] == "0f7c568a395fa0ca");
}

TEST_CASE("a bounded run with costs finishes under the clock that it began with") {
  const std::string run = "cd $examples/../tests/checkpoints; ganglion run timed.toml --json ";
  const auto whole = shell(run).json();
  const auto resumed = shell(run + "--resume timed-3.ckpt").json();
  CHECK(resumed["digest"] == whole["digest"]);
  CHECK(resumed["traffic"]["simulated_seconds"] == whole["traffic"]["simulated_seconds"]);
  const auto old = shell(run + "--resume timed-1.ckpt").json();
  CHECK(old["run"]["clock"] == "seeded");
  CHECK(old["digest"] == "be78544d23aad177");
}

TEST_CASE(
    "a run that began in format 1 ends with the bits of version 0.1 however often it is saved") {
  shell("cp -r $examples/../tests/checkpoints old");
  for (const auto& [name, digest] :
       {std::pair{"prices", "30f80f3501187ce4"}, std::pair{"price-map", "db8b8c1de97f3803"},
        std::pair{"wires", "aa97ca45e4067a22"}, std::pair{"borders", "8d07ae3adf2fe82d"}}) {
    const std::string run = fmt::format("ganglion run old/{}.toml --json ", name);
    INFO(run);
    CHECK(shell(run).json()["digest"] != digest);
    shell(
        fmt::format("{0} --resume old/{1}-1.ckpt --stop-after 5 --checkpoint {1}.ckpt", run, name))
        .json();
    CHECK(shell(fmt::format("{} --resume {}.ckpt", run, name)).json()["digest"] == digest);
    check_holds(
        shell(fmt::format("printf 'load old/{0}-1.ckpt\\nrun\\n' | ganglion shell old/{0}.toml",
                          name))
            .out,
        {digest});
    // A program of the library names its checkpoint only when it runs.
    registry types = builtin_types();
    experiment trial(
        frontend::read_experiment({scratch_path(fmt::format("old/{}.toml", name))}, types), types);
    CHECK(fmt::format(
              "{:016x}",
              trial.run({}, {.resume = scratch_path(fmt::format("old/{}-1.ckpt", name))}).digest) ==
          digest);
  }
  check_holds(shell("ganglion apply old/prices-1.ckpt old/prices.csv").out,
              {"1,2900,0.16655622,0.24984221,"});
}

TEST_CASE("a hang-up saves the run unless it is under nohup") {
  CHECK(disturb("", "kill -HUP $host").status == 130);
  check_resumes("");
  CHECK(shell("trap '' HUP; rm -f run.ckpt pipe; mkfifo pipe; " + map +
              "--trace pipe & host=$!; exec 3<pipe; "
              "read -r _ <&3; kill -HUP $host; cat <&3 >/dev/null; wait $host")
            .status == 0);
}

TEST_CASE("a signal that comes after the last step is not lost and nor is the result") {
  // Scoring so many rows takes far longer than the signal does.
  write_file("late.toml",
             "model = { kind = 'som', rows = 200, cols = 200, iterations = 1 }\n"
             "data.train = { random = [20000, 8] }");
  const finished_program done = shell(
      "rm -f late.ckpt; ganglion run late.toml --checkpoint late.ckpt & host=$!; "
      "until [ -e late.ckpt ]; do sleep 0.01; done; kill $host; wait $host");
  CHECK(done.status == 130);
  CHECK_FALSE(read_checkpoint(scratch_path("late.ckpt")).place);
}

TEST_CASE("a killed run leaves statistics and a timeline that open") {
  const std::string observers =
      "--set \"observer=[{ kind = 'links', file = '$PWD/k.csv' }, "
      "{ kind = 'timeline', file = '$PWD/k.json' }]\"";
  CHECK(disturb(observers, "kill -KILL $host").status == 137);
  CHECK(nlohmann::json::parse(read_file(scratch_path("k.json"))).size() >= 3);
  check_holds(read_file(scratch_path("k.csv")),
              {"step,from,to,packets,bytes\r\n", ",0,1,", ",1,0,"});
}

TEST_CASE("what another run is writing is refused") {
  const std::string other = "ganglion run $examples/xor.toml ";
  disturb("--out busy --set \"observer=[{ kind = 'links', file = '$PWD/busy.csv' }]\"",
          other + "--out busy 2>folder; " + other + "--checkpoint run.ckpt 2>saved; " + other +
              "--set \"observer=[{ kind = 'links', file = '$PWD/busy.csv' }]\" 2>observed");
  for (const char* said : {"folder", "saved", "observed"}) {
    check_holds(read_file(scratch_path(said)), {"another run"});
  }
  CHECK(shell(other + "--out busy --checkpoint run.ckpt").status == 0);
}

}  // namespace
}  // namespace ganglion::test::durability_test
