"""Runs `dronewatch` in forks of one process, which spares each command seconds of imports."""

import gc
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryFile

PATIENCE = 200
# Not GNU Radio, whose import starts threads that a fork would wait for.
PRELOADED = "matplotlib.figure", "scipy.signal", "sklearn.cluster", "dronewatch.cli"


class ForkServer:
    def __init__(self):
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            line = [sys.executable, __file__, str(theirs.fileno())]
            self._process = subprocess.Popen(line, pass_fds=[theirs.fileno()])

    def run(self, arguments, stdin=None, cwd="."):
        """Like `subprocess.run`, with the output captured as text."""
        request = json.dumps([arguments, str(Path(cwd).resolve()), dict(os.environ)]).encode()
        with TemporaryFile() as empty, TemporaryFile("w+") as out, TemporaryFile("w+") as errors:
            streams = [one.fileno() for one in (stdin or empty, out, errors)]
            socket.send_fds(self._socket, [request], streams)
            code = int(self._socket.recv(16))
            out.seek(0)
            errors.seek(0)
            return subprocess.CompletedProcess(arguments, code, out.read(), errors.read())

    def close(self):
        self._socket.shutdown(socket.SHUT_RDWR)  # a fork of this process may hold a copy
        self._socket.close()
        self._process.wait()


def serve(client):
    """Returns only in a fork, which is then ready to be the command."""
    while (received := socket.recv_fds(client, 1 << 20, 3))[0]:
        request, streams, *_ = received
        if not (child := os.fork()):
            client.close()
            signal.alarm(PATIENCE)  # which ends a command that hangs
            return become(*json.loads(request), streams)
        for stream in streams:
            os.close(stream)
        client.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    sys.exit()


def become(arguments, folder, environment, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments


if __name__ == "__main__":
    del sys.path[0]  # the tests' folders are named like packages
    import dronewatch

    for name in PRELOADED:
        import_module(name)
    dronewatch.Detector()
    gc.freeze()
    serve(socket.socket(fileno=int(sys.argv[1])))
    runpy.run_module("dronewatch", run_name="__main__")
