import tomllib

import pytest
from packaging import tags
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from tests.support.programs import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def lines_of(file):
    return [line for line in (ROOT / file).read_text().splitlines() if not line.startswith("#")]


@pytest.mark.parametrize(
    ("file", "wanted"),
    [
        ("requirements.txt", PROJECT["dependencies"]),
        ("requirements-dev.txt", PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]),
    ],
)
def test_the_pins_satisfy_pyproject(file, wanted):
    pins = [line.split()[0].split("==") for line in lines_of(file)]
    for requirement in map(Requirement, wanted):
        pinned = [version for name, version in pins if name == canonicalize_name(requirement.name)]
        assert any(version in requirement.specifier for version in pinned), f"{requirement}: run ops/pin"


@pytest.mark.parametrize("python", [(3, 11), (3, 13)], ids=["3.11", "3.13"])
@pytest.mark.parametrize(
    ("system", "machine"),
    [("Linux", "x86_64"), ("Linux", "aarch64"), ("Darwin", "x86_64"), ("Darwin", "arm64")],
)
def test_every_pin_has_a_wheel(system, machine, python):
    """So that `./run` needs no compiler."""
    version = ".".join(map(str, python))
    markers = {
        "platform_system": system,
        "sys_platform": system.lower(),
        "platform_machine": machine,
        "python_version": version,
        "python_full_version": f"{version}.0",
    }
    usable = tags_for(system, machine, python)
    wheels = map(parse_wheel_filename, lines_of("tests/ops/wheels.txt"))
    available = {f"{name}=={release}" for name, release, _, its_tags in wheels if its_tags & usable}
    pins = map(Requirement, lines_of("requirements.txt"))
    needed = {f"{pin.name}{pin.specifier}" for pin in pins if not pin.marker or pin.marker.evaluate(markers)}
    assert needed and not needed - available, "run ops/pin, and choose other versions if that does not help"


def tags_for(system, machine, python):
    """The wheels that pip accepts on macOS 13, or on Linux with glibc 2.28."""
    if system == "Darwin":
        platforms = list(tags.mac_platforms((13, 0), machine))
    else:
        platforms = [f"manylinux_2_{minor}_{machine}" for minor in range(5, 29)]
        platforms.append(f"manylinux2014_{machine}")
    abi = "cp" + "".join(map(str, python))
    return {*tags.cpython_tags(python, [abi], platforms), *tags.compatible_tags(python, abi, platforms)}
