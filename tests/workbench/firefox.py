"""Firefox, worked through Marionette, its own protocol: Playwright cannot drive the ESR release."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

from benches import PATIENCE

_PREFERENCES = {
    "marionette.port": 0,  # any that is free
    # The rest only spare the processor.
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtab.preload": False,
    "layout.frame_rate": 10,
}


class Firefox:
    """Elements are named by XPath, and are waited for."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()  # the greeting
        self.call("NewSession", timeouts={"implicit": 1000 * PATIENCE})

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._receive()
        assert not error, error["message"]
        return result

    def find(self, path):
        [element] = self.call("FindElement", using="xpath", value=path)["value"].values()
        return element

    def press(self, *names):
        for name in names:
            self.call("ElementClick", id=self.find(f"//button[.='{name}' and not(@disabled)]"))

    def fill(self, name, text):
        element = self.find(f"//*[@aria-label='{name}']")
        self.call("ElementClear", id=element)
        self.call("ElementSendKeys", id=element, text=text)

    def says(self, look, words):
        self.find(f"//*[contains(@class, '{look}') and contains(., '{words}')]")


@contextmanager
def firefox(program, profile):
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **silent) as process:
        try:
            port, end = profile / "MarionetteActivePort", time.monotonic() + PATIENCE
            while not (port.exists() and port.read_text()):
                assert process.poll() is None, "Firefox ended"
                assert time.monotonic() < end, "Firefox did not start"
                time.sleep(0.1)
            with (
                socket.create_connection(("127.0.0.1", int(port.read_text())), 2 * PATIENCE) as own,
                own.makefile("rwb") as stream,
            ):
                yield Firefox(stream)
        finally:
            process.terminate()
