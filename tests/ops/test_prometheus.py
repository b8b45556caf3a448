import subprocess

import pytest

from tests.support.programs import ROOT, program

pytestmark = pytest.mark.needs("prometheus")


@pytest.mark.parametrize(
    "command", ["check config ops/prometheus/prometheus.yml", "test rules tests/ops/alerts.yml"]
)
def test_promtool(command):
    subprocess.run([program("promtool"), *command.split()], cwd=ROOT, check=True)
