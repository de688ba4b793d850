"""Builds the wheel for pip, by PEP 517. It is what `cmake --install` gives, with the package's folder as the prefix.

The setting `build-dir` keeps the build in a folder, and the variable CMAKE_ARGS adds options.
"""
import base64
import hashlib
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import zipfile
from pathlib import Path


def _name_and_version() -> str:
    found = re.search(r"project\(ganglion VERSION (\S+)", Path("CMakeLists.txt").read_text())
    assert found
    return f"ganglion-{found[1]}"


def _metadata() -> str:
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    lines = ["Metadata-Version: 2.1", "Name: ganglion", f"Version: {_name_and_version().split('-')[1]}",
             f"Summary: {project['description']}", f"Requires-Python: {project['requires-python']}"]
    lines += [f"Requires-Dist: {each}" for each in project["dependencies"]]
    for extra, needs in project["optional-dependencies"].items():
        lines += [f"Provides-Extra: {extra}", *(f'Requires-Dist: {each}; extra == "{extra}"' for each in needs)]
    return "\n".join(lines) + "\n"


def _install(build: Path, prefix: Path) -> None:
    options = ["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_UNITY_BUILD=ON", "-DGANGLION_TESTS=OFF", "-DGANGLION_WHEEL=ON",
               "-DCMAKE_INSTALL_LIBDIR=lib", f"-DPython_EXECUTABLE={sys.executable}",
               *shlex.split(os.environ.get("CMAKE_ARGS", ""))]
    if subprocess.run(["cmake", "-S", ".", "-B", build, "-G", "Ninja", *options]).returncode != 0:
        sys.exit("ganglion: CMake lacks something. On Debian, scripts/install in the repository installs all of it.")
    subprocess.run(["cmake", "--build", build], check=True)
    subprocess.run(["cmake", "--install", build, "--strip", "--prefix", prefix], check=True)


def build_wheel(wheel_directory: str, config_settings: dict[str, str] | None = None,
                metadata_directory: str | None = None) -> str:
    python = f"cp{sysconfig.get_config_var('py_version_nodot')}"
    tag = f"{python}-{python}{sys.abiflags}-{re.sub('[-.]', '_', sysconfig.get_platform())}"
    name = f"{_name_and_version()}-{tag}.whl"
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "root")
        _install(Path((config_settings or {}).get("build-dir", Path(scratch, "build"))), root / "ganglion")
        info = root / f"{_name_and_version()}.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(_metadata())
        (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: ganglion\nRoot-Is-Purelib: false\nTag: {tag}\n")
        record = f"{info.name}/RECORD,,\n"
        with zipfile.ZipFile(Path(wheel_directory, name), "w", zipfile.ZIP_DEFLATED) as wheel:
            for file in sorted(each for each in root.rglob("*") if each.is_file() and not each.is_symlink()):
                wheel.write(file, file.relative_to(root))
                digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest()).decode().rstrip("=")
                record += f"{file.relative_to(root)},sha256={digest},{file.stat().st_size}\n"
            wheel.writestr(f"{info.name}/RECORD", record)
    return name


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    """The last commit."""
    name = f"{_name_and_version()}.tar.gz"
    subprocess.run(["git", "archive", f"--prefix={_name_and_version()}/", "-o", Path(sdist_directory, name),
                    f"--add-virtual-file={_name_and_version()}/PKG-INFO:{_metadata()}", "HEAD"], check=True)
    return name
