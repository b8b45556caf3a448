import psutil

from tests.support.redis_server import RedisServer
from tests.support.stack import Stack
from tests.support.waiting import wait_until


def test_a_killed_redis_comes_back_on_its_port_with_its_data(processes):
    redis = RedisServer(processes)
    with redis.client() as client:
        client.set("kept", "yes")
    redis.process.restart()
    with redis.client() as client:
        assert client.get("kept") == b"yes"


def test_closing_a_stack_ends_even_a_frozen_process(tmp_path):
    stack = Stack(tmp_path)
    redis = psutil.Process(stack.redis.process.pid)
    stack.redis.process.freeze()
    wait_until(lambda: redis.status() == psutil.STATUS_STOPPED, "Redis to freeze")
    stack.close()
    assert not redis.is_running()
