"""The benchmarks. bench/run starts this."""
import sys
import tempfile

from addressed import silent_actors, token_ring
from from_python import nir_convolution, python_field, python_step
from growth import growth, resizing
from libraries import fann, minisom, nil_xor
from measuring import Bench
from nil_layers import nil_izhikevich, nil_tanh
from on_ranks import many_ranks, two_ranks
from overheads import free_clock, idle, messages, start_up
from processes import checkpoint_memory, process_memory, second_host
from scaling import large_machine, many_pes, tenfold, tiny_step, two_threads
from simulated_clock import simulated_clock
from spiking import brunel, brunel_stdp, cuba, microcircuit, same_spikes
from through_pynn import pynn_brunel
from timing_nets import timing_nets
from workloads import WORKLOADS

BENCHMARKS = {workload.__name__: lambda bench, workload=workload: workload(bench).race() for workload in WORKLOADS}
BENCHMARKS |= {f.__name__: f for f in (minisom, fann, nil_xor, two_threads, many_pes, tenfold, large_machine, messages,
                                       start_up, idle, free_clock, timing_nets, process_memory, second_host, growth,
                                       simulated_clock, token_ring, silent_actors, cuba, brunel, brunel_stdp,
                                       microcircuit, same_spikes, python_step, python_field, nir_convolution,
                                       pynn_brunel, nil_tanh, nil_izhikevich, two_ranks, many_ranks,
                                       checkpoint_memory, tiny_step, resizing)}

if __name__ == "__main__":
    names = sys.argv[1:] or BENCHMARKS
    if not set(names) <= set(BENCHMARKS):
        sys.exit("usage: bench/run [NAME...], with names from: " + " ".join(BENCHMARKS))
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name:14} {BENCHMARKS[name](Bench(folder))}", flush=True)
