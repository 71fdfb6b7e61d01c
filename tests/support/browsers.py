"""Headless Chromium and Firefox, behind the few WebDriver commands that the tests use."""

import base64
import contextlib
import json
import os
import shutil
import socket
import subprocess
import time

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.command import Command

WIDTH, HEIGHT = 1280, 800
PATIENCE_SECONDS = 120


class Browser:
    """A subclass has send(), and COMMANDS: its names for the commands."""

    def command(self, name, **arguments):
        return self.send(self.COMMANDS[name], arguments)["value"]

    def open(self, address):
        self.command("navigate", url=address)

    def run(self, script, *arguments):
        """What the script returns; a promise is awaited."""
        return self.command("execute", script=script, args=arguments)

    def act(self, kind, actions):
        self.command("actions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.command("screenshot", full=False)))


class Chromium(Browser):
    COMMANDS = {
        "navigate": Command.GET,
        "reload": Command.REFRESH,
        "execute": Command.W3C_EXECUTE_SCRIPT,
        "actions": Command.W3C_ACTIONS,
        "screenshot": Command.SCREENSHOT,
    }
    FLAGS = """headless disable-gpu disable-quic no-first-run disable-background-networking
        disable-component-update disable-sync"""

    def __init__(self, folder):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        flags = [*self.FLAGS.split(), f"user-data-dir={folder}", f"window-size={WIDTH},{HEIGHT}"]
        for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(f"--{flag}")
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.send = self.driver.execute

    def close(self):
        self.driver.quit()


class Firefox(Browser):
    """Debian has no geckodriver, so this speaks Firefox's own Marionette: JSON after its length."""

    COMMANDS = {
        "navigate": "WebDriver:Navigate",
        "reload": "WebDriver:Refresh",
        "execute": "WebDriver:ExecuteScript",
        "actions": "WebDriver:PerformActions",
        "screenshot": "WebDriver:TakeScreenshot",
    }
    # Port 0 takes a free one. With no address for anything, Firefox calls no service of its own.
    PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True}

    def __init__(self, folder):
        settings = (f"user_pref({json.dumps(key)}, {json.dumps(value)});" for key, value in self.PREFERENCES.items())
        (folder / "user.js").write_text("\n".join(settings))
        with (folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", folder],
                env={**os.environ, "HOME": str(folder)},
                stdout=log,
                stderr=log,
            )
        try:
            with socket.create_connection(("127.0.0.1", self.await_port(folder)), PATIENCE_SECONDS) as connection:
                self.stream = connection.makefile("rwb")
            self.receive()
            self.send("WebDriver:NewSession", {})
            self.send("WebDriver:SetWindowRect", {"width": WIDTH, "height": HEIGHT})
        except BaseException:
            self.process.kill()
            raise

    def await_port(self, folder):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline and self.process.poll() is None:
            with contextlib.suppress(FileNotFoundError, ValueError):
                return int((folder / "MarionetteActivePort").read_text())
            time.sleep(0.05)
        raise AssertionError(f"Firefox did not start:\n{(folder / 'log').read_text()}")

    def receive(self):
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        return json.loads(self.stream.read(int(length)))

    def send(self, name, arguments):
        request = json.dumps([0, 1, name, arguments]).encode()
        self.stream.write(b"%d:%s" % (len(request), request))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error["message"]
        return result

    def close(self):
        self.stream.close()
        self.process.terminate()
        self.process.wait()
