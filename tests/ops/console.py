"""What an operator does from outside: run a command, scrape metrics, call from another address."""

import asyncio
import json
import subprocess

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.support.programs import RUMPUS
from tests.support.wire import wire


async def rumpus(environment, *arguments):
    command = [RUMPUS, *map(str, arguments)]
    return await asyncio.to_thread(subprocess.run, command, env=environment, capture_output=True, text=True)


async def succeeds(stack, *arguments):
    """What the command printed."""
    ran = await rumpus(stack.environment(), *arguments)
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout


async def status_of(stack):
    return json.loads(await succeeds(stack, "status", "--json"))


async def scrape(url):
    """Each sample's value, by its name followed by its labels' values."""
    async with httpx.AsyncClient(trust_env=False, timeout=30) as client:
        text = (await client.get(f"{url}/metrics")).text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {" ".join((sample.name, *sample.labels.values())): sample.value for sample in samples}


def caller(gateway, address, **options):
    """A socket whose proxy says that it is from this address."""
    return wire(gateway.ws_url, additional_headers={"X-Forwarded-For": address}, **options)


def records(process):
    return [json.loads(line) for line in process.log().splitlines()]
