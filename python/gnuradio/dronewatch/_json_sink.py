from gnuradio.dronewatch._outbox_sink import OutboxSink

from dronewatch.outputs.line_file import LineFile


class json_sink(OutboxSink):
    """Adds each message to a file as a line of JSON. With no file, it prints them."""

    def __init__(self, path: str = "", readable: bool = False) -> None:
        super().__init__(LineFile(path, readable))

    def send(self, item: str, live: bool) -> None:
        if live:
            super().send(item, live)
        else:
            self._output.send([item])  # waiting here holds the recording back, and loses nothing
