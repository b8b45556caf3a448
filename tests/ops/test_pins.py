import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.programs import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize(
    ("file", "wanted"),
    [
        ("requirements.txt", PROJECT["dependencies"]),
        ("requirements-dev.txt", PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]),
    ],
)
def test_the_pins_satisfy_pyproject(file, wanted):
    lines = (ROOT / file).read_text().splitlines()
    pins = [line.split()[0].split("==") for line in lines if not line.startswith("#")]
    for requirement in map(Requirement, wanted):
        pinned = [version for name, version in pins if name == canonicalize_name(requirement.name)]
        assert any(version in requirement.specifier for version in pinned), f"{requirement}: run ops/pin"


@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize(
    "platform",
    ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "x86_64-apple-darwin", "aarch64-apple-darwin"],
)
def test_every_pin_has_a_wheel(platform, python, tmp_path):
    command = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        "install",
        "--dry-run",
        "--only-binary",
        ":all:",
        "--no-deps",
    ]
    command += ["--python-platform", platform, "--python-version", python, "--target", tmp_path]
    ran = subprocess.run([*command, "-r", ROOT / "requirements.txt"], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
