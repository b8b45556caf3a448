"""Groups of processes, with a Redis node among them, that fail together."""

import time

from tests.support.redis_replicated import MACHINES


def services_on(stack, machine):
    """Each one's service and process. A service's replicas are on different machines."""
    services = {"gateway": stack.gateways, "matchmaker": stack.matchmakers} | stack.workers
    services.pop("hostile", None)
    return [
        (service, process)
        for offset, (service, replicas) in enumerate(services.items())
        for place, process in enumerate(replicas)
        if (offset + place) % MACHINES == machine
    ]


def choose(stack, pick):
    """A machine, mostly one with a primary on it, and how many it has."""
    with_primaries = [node.machine for node in stack.redis.primaries()]
    machine = with_primaries[pick % len(with_primaries)] if pick % 16 else pick // 16 % MACHINES
    return machine, with_primaries.count(machine)


def harm(stack, machine, how, seconds):
    """`crash`, `stall` or `cut_off`. A machine that is cut off is still reached by its own players."""
    redis = stack.redis
    services = [process for _, process in services_on(stack, machine)]
    processes = [*redis.processes_on(machine), *services]
    until = time.monotonic() + seconds
    if how == "cut_off":
        redis.network.cut(processes)
    else:
        # So that none outlives another.
        for process in processes:
            process.freeze()
        for process in processes if how == "crash" else ():
            process.kill()
    redis.notice_loss(machine, seconds)
    time.sleep(max(0, until - time.monotonic()))
    redis.network.cut(None)
    for process in processes:
        process.thaw() if process.alive else process.start(wait=process not in services)
    redis.notice_return(machine)
