"""What spreading a net over processes does to memory and to the time of a step."""
import contextlib
import json
import statistics
import subprocess

from measuring import GANGLION, ROUNDS, measure, require_one_digest

DENSE_NET = """
    model.kind = "network"
    layer = [{ name = "a", unit = "tanh", size = 16384, initial = { uniform = [-1, 1] } }]
    connect = [{ from = "a", to = "a", pattern = "complete", weight = { uniform = [-0.5, 0.5] } }]"""


@contextlib.contextmanager
def workers(count, *options):
    """Starts workers for one run. Gives the options that list them, and a list that then gets their peaks."""
    command = ["/usr/bin/time", "-f", "%M", GANGLION, "worker", "--once", "--port", "0", "--threads", "1"]
    started = [subprocess.Popen([*command, *options], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
               for _ in range(count)]
    addresses, peaks = [worker.stdout.readline().split()[-1] for worker in started], []
    yield ["--threads", "1", "--set", f"machine.workers={json.dumps(addresses)}"], peaks
    peaks += [1024 * int(worker.communicate()[1].split()[-1]) for worker in started]


def process_memory(bench):
    experiment = bench.ganglion(DENSE_NET, "--set", "run.steps=5", "--set", "machine.pes=8")
    largest, hosts = {}, []
    for processes in (1, 2, 4, 8):
        with workers(processes - 1) as (options, peaks):
            host = measure(experiment + options)
        largest[processes] = max([host.peak_bytes, *peaks])
        hosts.append(host)
    require_one_digest(hosts)
    return "the largest process: " + ", ".join(
        f"{peak / 1e6:.0f} MB ({peak / largest[1]:.3f}) of {processes}" for processes, peak in largest.items())


def checkpoint_memory(bench):
    """The host's peak when it saves and when it resumes."""
    experiment = bench.ganglion(DENSE_NET, "--set", "run.steps=5", "--set", "machine.pes=8")
    saved, figures = str(bench.folder / "net.ckpt"), []
    for processes in (1, 2, 4, 8):
        peaks = []
        for more in (["--stop-after", "2", "--checkpoint", saved], ["--resume", saved]):
            with workers(processes - 1) as (options, _):
                peaks.append(measure(experiment + options + more).peak_bytes / 1e6)
        figures.append(f"{peaks[0]:.0f} and {peaks[1]:.0f} MB of {processes}")
    return "the host, saving and resuming: " + ", ".join(figures)


def second_host(bench):
    """A worker with a core of its own stands in for it, so the network's own delay is left out."""
    def certify(name, *extensions):
        stem, authority = bench.folder / name, bench.folder / "authority"
        signed = ["-CA", f"{authority}.pem", "-CAkey", f"{authority}.key", "-addext=basicConstraints=CA:FALSE"]
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", f"/CN={name}", "-keyout",
                        f"{stem}.key", "-out", f"{stem}.pem", *(signed if extensions else []),
                        *(f"-addext={each}" for each in extensions)], check=True, capture_output=True)
        return {"certificate": f"{stem}.pem", "key": f"{stem}.key", "authority": f"{authority}.pem"}.items()

    certify("authority")
    for_worker = [f"--{name}={path}"
                  for name, path in certify("worker", "extendedKeyUsage=serverAuth", "subjectAltName=IP:127.0.0.1")]
    for_host = [f"--set=machine.tls.{name}={path}" for name, path in certify("host", "extendedKeyUsage=clientAuth")]

    def step_seconds(experiment, count, host_options=(), worker_options=()):
        with workers(count, *worker_options) as (options, _):
            printed = measure([*experiment, *options, *host_options]).printed
        return printed["seconds"]["run"] / printed["steps"]

    lines = []
    for units in (256, 1024, 1536, 2048, 4096, 8192):
        experiment = bench.ganglion(DENSE_NET, f"--set=layer.a.size={units}", f"--set=run.steps={2**21 // units}")
        rounds = [(step_seconds(experiment, 0), step_seconds(experiment, 1), step_seconds(experiment, 1, for_host, for_worker))
                  for _ in range(ROUNDS)]
        alone, _, with_tls = map(statistics.median, zip(*rounds))
        plain_gain, tls_gain = (statistics.median(times[0] / times[kind] for times in rounds) for kind in (1, 2))
        lines.append(f"\n  {units} units: {alone * 1e6:.0f} µs a step alone; {plain_gain:.2f} times that speed with a worker, "
                     f"{tls_gain:.2f} with TLS ({with_tls * 1e6:.0f} µs)")
    return "".join(lines)
