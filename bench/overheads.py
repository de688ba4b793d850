"""What the runtime costs when there is next to no arithmetic."""
import statistics
import subprocess
import sys
import time
from pathlib import Path

from measuring import GANGLION, ROOT, ROUNDS, Contest, measure


def messages(bench):
    """In a step each unit causes four: PE to site, PE to unit, site to unit, and unit to PE."""
    units, steps = 2000, 500
    ours = bench.ganglion(f"""model.kind = "network"
                              run.steps = {steps}
                              machine = {{ pes = 2, grain = "unit" }}
                              layer = [{{ name = "a", unit = "linear", size = {units}, threshold = -1 }}]
                              connect = [{{ from = "a", to = "a", pattern = "one-to-one" }}]""")
    contest = Contest(ours, [ROOT / "build/bench/bare_caf", str(units), str(steps)])
    rounds = [(mine.run_seconds, theirs.printed["seconds"]) for mine, theirs in (contest.round() for _ in range(ROUNDS))]
    our_rate, their_rate = (4 * units * steps / statistics.median(times) / 1e6 for times in zip(*rounds))
    return f"{our_rate:.1f} million a second, {our_rate / their_rate:.2f} times bare CAF's {their_rate:.1f}"


def start_up(_):
    def seconds(*command):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    rounds = [(seconds(GANGLION, "run", ROOT / "examples/xor.toml"), seconds(sys.executable, "-c", "import numpy"))
              for _ in range(4 * ROUNDS)]
    ours, theirs = map(statistics.median, zip(*rounds))
    return f"{1000 * ours:.0f} ms from start to exit, {ours / theirs:.2f} times Python's import of NumPy"


def idle(_):
    def busy_seconds(process):
        return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{process.pid}/task").glob("*/schedstat")) / 1e9

    def share_of_a_core(*arguments):
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        with subprocess.Popen([GANGLION, *arguments], **pipes) as process:
            time.sleep(1)
            before = busy_seconds(process)
            time.sleep(5)
            used = busy_seconds(process) - before
            if process.poll() is not None:
                sys.exit(f"{arguments} did not wait")
            process.kill()
        return f"{used / 5:.3%}"

    example = ROOT / "examples/fruit-map.toml"
    return (f"of a core: {share_of_a_core('run', example, '--listen', '0', '--paused')} paused, "
            f"{share_of_a_core('shell', example)} at the shell's prompt, "
            f"{share_of_a_core('worker', '--port', '0')} for a worker without a host")


def free_clock(_):
    seconds = measure([ROOT / "build/bench/uneven_pes"]).printed
    lockstep = seconds.pop("synchronous")
    return "times the synchronous speed: " + ", ".join(f"{lockstep / time:.2f} with {name}" for name, time in seconds.items())
