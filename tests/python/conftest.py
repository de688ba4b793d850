import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import ganglion

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GANGLION_BUILD", SOURCE / "build"))


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def examples():
    return SOURCE / "examples"


@pytest.fixture
def plugin():
    return BUILD / "examples/libspiking.so"


@pytest.fixture
def command():
    """Runs the program, and gives its JSON, or its message if it fails."""
    def call(*words):
        done = subprocess.run([BUILD / "ganglion", *map(str, words), "--json"], capture_output=True, text=True)
        return json.loads(done.stdout) if done.returncode == 0 else done.stderr.removeprefix("ganglion: ").rstrip()
    return call


@pytest.fixture
def loop(random):
    """A small net that never rests."""
    return {"model": {"kind": "network"}, "run": {"steps": 20},
            "layer": [{"name": "a", "unit": "tanh", "size": 12, "initial": random.normal(size=12)}],
            "connect": [{"from": "a", "to": "a", "weight": random.normal(size=(12, 12))}]}


@pytest.fixture
def neurons():
    return {"model": {"kind": "spiking"}, "run": {"duration": 30},
            "layer": [{"name": "drive", "unit": "poisson", "size": 10, "rate": 200},
                      {"name": "cells", "unit": "if_curr_exp", "size": 6, "i_offset": 0.7}],
            "connect": [{"from": "drive", "to": "cells", "weight": 0.3, "delay": 1.5, "plasticity": {"rule": "stdp"}}]}


@pytest.fixture
def refused():
    def check(call, *parts):
        with pytest.raises(ganglion.InputError) as caught:
            call()
        assert all(part in str(caught.value) for part in parts), caught.value
    return check
