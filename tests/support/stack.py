"""Rumpus as real processes on a real Redis."""

from rumpus_ops.up.network import gateway_health
from tests.support.databases import DATABASES
from tests.support.ports import free_port
from tests.support.processes import Processes
from tests.support.programs import RUMPUS, environment
from tests.support.redis_kinds import REDIS_KINDS
from tests.support.waiting import wait_until


class Stack:
    """Starts Redis alone; `populate` and the `add_*` methods start services.

    `redis` is a URL, a key of `REDIS_KINDS`, or a function like its values. `settings` are those of every
    service, by their field names (`grace_seconds=1`), and `env` adds other variables. Every method blocks:
    call it through `asyncio.to_thread` where clients must keep running.
    """

    def __init__(self, folder, redis="default", env=None, rumpus=RUMPUS, **settings):
        self.processes = Processes(folder)
        self.gateways, self.matchmakers, self.workers = [], [], {}
        self.scorekeepers, self.database = [], None
        try:
            given_url = isinstance(redis, str) and "://" in redis
            self.redis = None if given_url else REDIS_KINDS.get(redis, redis)(self.processes)
        except BaseException:
            self.close()
            raise
        self.redis_url = redis if given_url else self.redis.url
        self.settings = {"redis_url": self.redis_url} | settings
        self._env = env or {}
        self._rumpus = rumpus

    @property
    def url(self):
        return self.gateways[0].url

    @property
    def ws_url(self):
        return self.gateways[0].ws_url

    def environment(self, **settings):
        """For running any `rumpus` command against this stack."""
        return environment(**self.settings | settings) | self._env

    def populate(self, gateways=1, matchmakers=1, workers=("tictactoe",)):
        """Starts them all at once, then waits. Name a game twice in `workers` for two replicas."""
        for _ in range(gateways):
            self.add_gateway(wait=False)
        for _ in range(matchmakers):
            self.add_matchmaker(wait=False)
        for game in workers:
            self.add_worker(game, wait=False)
        for process in self.processes.started:
            process.wait_ready()
        return self

    def add_gateway(self, wait=True, **settings):
        """A `Process` that also has `port`, `url` and `ws_url`."""
        port = free_port()
        gateway = self._start(["gateway", "--port", str(port)], _is_ready, settings)
        gateway.port, gateway.url, gateway.ws_url = (
            port,
            f"http://127.0.0.1:{port}",
            f"ws://127.0.0.1:{port}/ws",
        )
        return _enlist(gateway, self.gateways, wait)

    def add_matchmaker(self, wait=True, **settings):
        matchmaker = self._start(["matchmaker"], lambda _: self._is_served("matchmaker"), settings)
        return _enlist(matchmaker, self.matchmakers, wait)

    def add_worker(self, game="tictactoe", wait=True, **settings):
        worker = self._start(["worker", game], lambda _: self._is_served(game), settings)
        return _enlist(worker, self.workers.setdefault(game, []), wait)

    def add_scorekeeper(self, database="sqlite", wait=True, **settings):
        """The first also starts the database, which is a key of `DATABASES`."""
        self.database = self.database or DATABASES[database](self.processes)
        settings["database_url"] = self.database.url
        scorekeeper = self._start(["scorekeeper"], self._keeps_score, settings)
        return _enlist(scorekeeper, self.scorekeepers, wait)

    def wait_until_served(self, service):
        """Until the gateways have seen a replica that was not started by an `add_*` method.

        If it was slow to start, they go on refusing its requests for a moment after it is ready.
        """
        wait_until(lambda: self._is_served(service), f"the gateways to find {service}")

    def close(self):
        self.processes.close()

    def _start(self, arguments, ready, settings):
        name = "-".join(arguments[:2]) if arguments[0] == "worker" else arguments[0]
        return self.processes.start(name, [self._rumpus, *arguments], ready, env=self.environment(**settings))

    def _keeps_score(self, scorekeeper):
        """A gateway looks for it once a second, and a page that logs in before then shows no records."""
        # An earlier release's gateway does not log what it finds.
        gateways = [each for each in self.gateways if each.alive and self._rumpus == RUMPUS]
        return '"serving"' in scorekeeper.log() and all("offering records" in each.log() for each in gateways)

    def _is_served(self, service):
        reports = [gateway_health(gateway.port) for gateway in self.gateways if gateway.alive]
        return all(report and service not in report["absent"] for report in reports)


def _is_ready(gateway):
    report = gateway_health(gateway.port)
    return report and report["ready"]


def _enlist(process, replicas, wait):
    replicas.append(process)
    if wait:
        process.wait_ready()
    return process
