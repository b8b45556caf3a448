"""A network that can be cut, with no privileges: each Redis is reached through a relay."""

import asyncio
import threading
from contextlib import suppress

import psutil
import uvloop

from tests.support.ports import free_port

HOST = "127.0.0.1"


class Network:
    """Across a cut nothing arrives and nothing is refused. What was sent arrives once it is mended."""

    def __init__(self):
        self._loop = uvloop.new_event_loop()
        self._ends = set()
        self._servers = []
        self._isolated = None
        self._next_cut = None
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def relay(self, target):
        """A port that leads to whatever `target()` names as each connection opens: a process and its port."""
        port = free_port()
        self._servers.append(self._run(self._loop.create_server(lambda: _End(self, target), HOST, port)))
        return port

    def cut(self, processes):
        """Part these from all others. With None, mend it."""

        async def apply():
            self._isolate(processes)

        self._run(apply())

    def cut_before(self, text, processes):
        """Part these from all others just as one of them is about to get `text` from a server."""
        self._next_cut = text.encode(), processes

    def close(self):
        async def end_all():
            for server in self._servers:
                server.close()
            for end in list(self._ends):
                end.transport.abort()
            await asyncio.sleep(0.05)

        self._run(end_all())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def _isolate(self, processes):
        self._isolated, self._next_cut = processes, None
        inside = _ports_of(processes)
        for end in list(self._ends):
            end.review(inside)

    def _cut_if_due(self, end, data):
        text, processes = self._next_cut
        if text in data and end.ports in _ports_of(processes):
            self._isolate(processes)


def _ports_of(processes):
    """The two ports of each of their connections."""
    ports = set()
    for process in processes or ():
        with suppress(psutil.Error):
            ports |= {(each.laddr.port, each.raddr.port) for each in _connections(process) if each.raddr}
    return ports


def _connections(process):
    return psutil.Process(process.pid).net_connections("tcp4")


class _Side(asyncio.Protocol):
    other = None

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.end.pass_on(self, data)

    def connection_lost(self, error):
        self.end.pass_on(self, None)


class _End(_Side):
    """The client's side of one relayed connection."""

    def __init__(self, network, target):
        self.end, self._network, self._target = self, network, target
        self._held, self._blocked = [], False

    def connection_made(self, transport):
        self.transport = transport
        client = transport.get_extra_info("peername") or (0, 0)
        self.ports = client[1], transport.get_extra_info("sockname")[1]
        self._process, port = self._target()
        self._network._ends.add(self)
        self.review(_ports_of(self._network._isolated))
        self._dialling = asyncio.ensure_future(self._dial(port))

    def review(self, ports_inside):
        client_is_inside = self.ports in ports_inside
        self._blocked = client_is_inside != (self._process in (self._network._isolated or ()))
        self._release()

    def pass_on(self, side, data):
        if self._network._next_cut and data and side is not self:
            self._network._cut_if_due(self, data)
        self._held.append((side, data))
        self._release()

    async def _dial(self, port):
        far = _Side()
        far.end, far.other = self, self
        try:
            await asyncio.get_running_loop().create_connection(lambda: far, HOST, port)
        except OSError:
            self.transport.abort()
            self._network._ends.discard(self)
        else:
            self.other = far
            self._release()

    def _release(self):
        if self.other and not self._blocked:
            held, self._held = self._held, []
            for side, data in held:
                if data is None:
                    side.other.transport.close()
                    self._network._ends.discard(self)
                elif not side.other.transport.is_closing():
                    side.other.transport.write(data)
