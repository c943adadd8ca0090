import subprocess

import pytest
import redis

from support import command, free_port, is_listening, start, wait_for


class RedisServer:
    """It keeps nothing on disk, so a restart loses everything."""

    def __init__(self, folder):
        self.port, self._folder = free_port(), folder
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url, decode_responses=True)

    def start(self):
        words = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(words, cwd=self._folder, stdout=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port))

    def stop(self):
        self._process.kill()
        self._process.wait()

    def workers(self):
        return sum(self.client.scard(key) for key in self.client.keys("*:workers"))


@pytest.fixture
def server(redis_server, tmp_path):
    server = RedisServer(tmp_path)
    server.start()
    yield server
    server.stop()


@pytest.fixture
def worker(server, tmp_path):
    started = []

    def launch(name, seeds, **options):
        options = {"REDIS_URL": server.url, "REDIS_LEASE": 5, "CONCURRENT_REQUESTS": 2, **options}
        started.append(start(command(tmp_path / name, seeds, **options)))
        return started[-1]

    yield launch
    for process in started:
        process.kill()
