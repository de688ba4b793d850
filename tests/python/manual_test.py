"""The tutorials print what they quote, and the validation page's quick figures are those of its commands."""
import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest
from conftest import BUILD, SOURCE

DOCS = SOURCE / "docs"
TUTORIALS = ["first-experiment", "asynchrony", "spiking-chip", "own-actor"]
NEXT_BLOCK = "--- next block ---"

Bash = Callable[[str], str]


@pytest.fixture
def bash(examples: Path) -> Bash:
    """Runs a script as if in the top folder, and gives all that it prints. One thread spends the least time."""
    shutil.copytree(examples, "examples", ignore=shutil.ignore_patterns("build"))
    program = Path("build/ganglion").resolve()
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\ncase $1 in run|sweep|apply) set -- "$@" --threads 1;; esac\n'
                       f'exec "{BUILD}/ganglion" "$@"\n')
    program.chmod(0o755)
    environment = os.environ | {"PATH": f"{program.parent}:{os.environ['PATH']}"}

    def run(script: str) -> str:
        return subprocess.run(["bash", "-c", script], env=environment, encoding="utf-8",
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
    return run


def blocks_in(text: str) -> list[tuple[str, str]]:
    """The language and the text of each block of code."""
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.S | re.M)


def tutorial(name: str) -> list[tuple[str, str]]:
    return blocks_in((DOCS / f"tutorials/{name}.md").read_text("utf-8"))


def lines_of(text: str) -> list[str]:
    return [" ".join(line.split()) for line in text.splitlines()]


def errors_in(text: str) -> list[str]:
    return [line for line in lines_of(text) if line.startswith(("ganglion: ", "failed: "))]


@pytest.mark.parametrize("name", TUTORIALS)
def test_a_tutorial_prints_what_it_quotes(name: str, bash: Bash, plugin: Path) -> None:
    script, quotes = "", []
    for language, text in tutorial(name):
        if language == "sh":
            if text.startswith("cmake"):  # scripts/test-install compiles the plug-in against an installed copy.
                text = f'mkdir build && cp "{plugin}" build\n'
            script += f"echo '{NEXT_BLOCK}'\n{text}"
            quotes.append("")
        elif language == "text":
            quotes[-1] += text
    outputs = bash("trap 'echo failed: $BASH_COMMAND' ERR\n" + script).split(NEXT_BLOCK + "\n")[1:]
    assert len(outputs) == len(quotes) > 0
    for quote, output in zip(quotes, outputs):
        assert bool(errors_in(output)) == bool(errors_in(quote)), output
        unread = iter(lines_of(output))
        for line in lines_of(quote):
            assert line in unread, f"the page has\n{line}\nbut the commands print\n{output}"


@pytest.mark.parametrize("name", TUTORIALS)
def test_a_tutorial_lists_only_what_the_examples_hold(name: str, examples: Path) -> None:
    files = [*examples.rglob("*.toml"), *(examples / "plugin").glob("*.*")]
    sources = "\n".join(lines_of("\n".join(file.read_text("utf-8") for file in files)))
    for language, text in tutorial(name):
        if language in ("toml", "cpp", "cmake"):
            for part in text.split("// ..."):
                assert "\n".join(lines_of(part.strip())) in sources, part


def section(heading: str) -> str:
    """Of the validation page, up to the next heading."""
    return (DOCS / "validation.md").read_text("utf-8").split(f"# {heading}\n")[1].split("\n#")[0]


def commands_in(text: str) -> str:
    return blocks_in(text)[0][1]


def first_table(text: str) -> list[list[str]]:
    """Its rows of cells, from the header on."""
    header, _, *rows = re.findall(r"(?:^\|.*\n)+", text, re.M)[0].splitlines()
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in [header, *rows]]


def numbers_in(text: str) -> list[Decimal]:
    return [Decimal(number.replace(",", "")) for number in re.findall(r"-?\d+(?:,\d{3})*(?:\.\d+)?", text)]


def rounds_to(value: float, cell: str) -> bool:
    quoted = numbers_in(cell)[0]
    return Decimal(value).quantize(quoted) == quoted


@pytest.mark.parametrize("heading", ["Tables A1 and A2: learning", "Bavan", "CUBA"])
def test_our_columns_are_what_the_commands_print(heading: str, bash: Bash) -> None:
    text = section(heading)
    header, *rows = first_table(text)
    ours = [number for row in rows for title, cell in zip(header, row) if title.startswith("Our")
            for number in numbers_in(cell)]
    output = bash(commands_in(text))
    unread = iter(numbers_in(output))
    assert ours and all(number in unread for number in ours), output


def test_the_memory_net_takes_the_virtual_processors_that_are_listed(bash: Bash) -> None:
    text = section("Tables B3 and B4: the memory net by scans")
    sizes, ours, *_ = first_table(text)
    for size, processors in zip(sizes[1:4], ours[1:]):
        assert f" {processors} scan_cell units" in bash(commands_in(text).replace("N=8", f"N={size}"))


def test_the_mapping_net_has_the_time_quanta_that_are_listed(command: Callable[..., Any], examples: Path) -> None:
    for size, paths, _, centred, spread, _, use, *_ in first_table(section("Tables B5 and B6: slot routing"))[1:4]:
        n = int(size)
        plans = [command("machine", examples / "slots.toml", "--set", f"model.slabs={[4 * n, 2 * n, n, 1]}",
                         "--set", f"data.train={[[1] * 5 * n]}", "--set",
                         f"machine={{topology='grid', rows=64, cols=128, routing='slots', placement='{placement}'}}")
                 ["slots"] for placement in ("grid-centre", "spread")]
        assert [plan["time_quantum"] for plan in plans] == [int(centred), int(spread)]
        assert len(plans[0]["paths"]) == int(paths) and rounds_to(100 * plans[0]["use"], use)


def test_the_first_row_of_kumar_and_patnaiks_table_holds(bash: Bash) -> None:
    machines = ["topology='ring', pes=1", "topology='hypercube', dimension=3", "levels=1",
                "topology='hypercube', dimension=6", "levels=2"]
    for machine, cell in zip(machines, first_table(section("Kumar and Patnaik"))[1][1:], strict=True):
        options = "".join(f' --set "machine.{key}"' for key in machine.split(", "))
        result = json.loads(bash("ganglion run examples/bam-table.toml --json 2>/dev/null" + options))
        assert rounds_to(result["traffic"]["simulated_seconds"], cell), machine


def test_the_speed_up_peaks_as_listed(bash: Bash) -> None:
    pes, _, red_storm = first_table(section("Boniface and others"))
    sweep = json.loads(bash("ganglion sweep examples/studies/speed-up.toml --json 2>/dev/null "
                            "--set machine.cost.preset=red-storm --vary machine.dimension=0,3,4,5"))
    alone, *others = (point["result"] for point in sweep["points"])
    for result in others:
        speed_up = alone["traffic"]["simulated_seconds"] / result["traffic"]["simulated_seconds"]
        assert rounds_to(speed_up, red_storm[pes.index(str(result["actors"]["pes"]))])
