import httpx
import pytest

from rumpus_ops.up.network import gateway_health
from tests.compose.deployment import Deployment, require_docker
from tests.support.ports import free_port
from tests.support.programs import ROOT
from tests.support.tables import Deals, Draws, Flags
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def deployment(worker_id, request):
    """A test file may name an `OVERLAY`."""
    require_docker()
    port = free_port()
    with pytest.MonkeyPatch.context() as patch:
        # A project of its own: it ends with `down --volumes`, which must never reach a developer's rooms.
        patch.setenv("COMPOSE_PROJECT_NAME", f"rumpus-test-{worker_id}")
        patch.setenv("COMPOSE_DISABLE_ENV_FILE", "1")
        patch.setenv("PORT", f"127.0.0.1:{port}")
        patch.setenv("RUMPUS_RATE_LIMIT", "0")
        running = Deployment(
            ROOT, ["docker-compose.yml", *filter(None, [getattr(request.module, "OVERLAY", None)])]
        )
        running.compose("build")
        with running:
            wait_until(lambda: gateway_health(port) == {"ready": True, "absent": []}, "every service")
            yield running


@pytest.fixture
def browser(deployment):
    with httpx.Client(base_url=deployment.url, trust_env=False) as client:
        yield client


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and (running := item.funcargs.get("deployment")):
        report.sections.append(("docker compose logs", running.compose("logs", "--tail", "30")))
    return report


@pytest.fixture
async def tables(deployment, cleanup):
    return [await kind().open(deployment.url, cleanup) for kind in (Draws, Flags, Deals)]
