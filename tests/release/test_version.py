"""The version is in pyproject.toml, and everything else that states one agrees with it."""

import json
import re
import subprocess
import tomllib

import httpx
import pytest
import yaml

from rumpus_frontend import STATIC
from tests.support.helm import CHART
from tests.support.programs import ROOT, RUMPUS

VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


@pytest.mark.quick
def test_the_command_prints_it():
    assert subprocess.check_output([RUMPUS, "--version"], text=True) == f"rumpus {VERSION}\n"


@pytest.mark.quick
def test_the_chart_and_the_npm_client_have_it():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    client = json.loads((STATIC / "client" / "package.json").read_text())
    assert (chart["version"], chart["appVersion"], client["version"]) == (VERSION, VERSION, VERSION)


@pytest.mark.quick
def test_the_changelog_begins_with_it():
    headings = re.findall(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)
    assert headings[0] == VERSION


def test_the_openapi_document_has_it(make_stack):
    key = "the key of the backend"
    stack = make_stack(matchmakers=0, workers=[], api_key=key)
    headers = {"Authorization": f"Bearer {key}"}
    document = httpx.get(f"{stack.url}/api/openapi.json", headers=headers, trust_env=False).json()
    assert document["info"]["version"] == VERSION
