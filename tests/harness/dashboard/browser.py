"""Headless Chromium, as one person at a dashboard."""

import os
import shutil

import pytest

from ..waiting import wait_for

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server --hide-scrollbars"
).split()
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
DESKTOP = (1280, 900)
PHONE = (360, 740)
# WebDriver's codes
TAB, ENTER, ESCAPE, LEFT, UP, RIGHT, DOWN = "\ue004\ue007\ue00c\ue012\ue013\ue014\ue015"


def _start_driver():
    webdriver = pytest.importorskip("selenium.webdriver", reason="run `scripts/install-packages test`")
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("Chromium is not installed: run `scripts/install-packages test`")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in (*FLAGS, ONLY_LOOPBACK, *(["--no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=webdriver.chrome.service.Service(driver), options=options)


class Browser:
    """Elements are named by CSS selectors. Pages change by themselves, so most methods wait."""

    IS_PAINTED = "e.getContext('2d').getImageData(0, 0, e.width, e.height).data.some(Boolean)"  # of a canvas

    def __init__(self):
        self.driver = _start_driver()
        self._excuses = []
        self.look(DESKTOP)

    def close(self):
        self.driver.quit()

    def look(self, size=DESKTOP, dark=False, scale=1):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": scale, "mobile": False}
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})

    def open(self, address):
        """Loads it anew, even if only the part after # differs."""
        self.driver.get("about:blank")
        self.driver.get(address)

    def forget(self):
        """Leaves the page, with nothing stored for the next server on its port."""
        if self.driver.current_url.startswith("http"):
            self.script("localStorage.clear()")
        self.driver.get("about:blank")
        self._excuses = []

    def go(self, route):
        """Returns once the page has heard of it."""
        self.driver.execute_async_script("location.hash = arguments[0]; setTimeout(arguments[1])", route)

    def route(self):
        return self.script("return location.hash")

    def script(self, code, *arguments):
        return self.driver.execute_script(code, *arguments)

    def each(self, selector, expression):
        """The value of some JavaScript for each element `e`."""
        return self.script(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector
        )

    def texts(self, selector):
        """As they are shown, with a space for each run of white space."""
        return [" ".join(text.split()) for text in self.each(selector, "e.innerText")]

    def see(self, text, selector="main"):
        """Waits until one of those elements shows the text, and returns all that it shows."""
        return wait_for(
            lambda: next((shown for shown in self.texts(selector) if text in shown), None),
            lambda: f"{text!r} in {selector}, which shows {self.texts(selector) or self.texts('body')}",
        )

    def see_all(self, texts, selector):
        wait_for(lambda: self.texts(selector) == texts, lambda: f"{texts}, not {self.texts(selector)}")

    def see_none(self, selector):
        self.see_all([], selector)

    def see_refresh(self):
        before = self.see(":", ".stamp time")
        wait_for(lambda: self.texts(".stamp time") != [before], "the page to refresh")

    def find(self, selector, text=""):
        code = "return [...document.querySelectorAll(arguments[0])]"
        code += ".find(e => e.innerText.includes(arguments[1]))"
        return wait_for(
            lambda: self.script(code, selector, text), lambda: f"{selector} {text!r} in {self.texts('body')}"
        )

    def click(self, selector, text=""):
        self.find(selector, text).click()

    def press(self, *keys):
        for key in keys:
            stroke = [{"type": "keyDown", "value": key}, {"type": "keyUp", "value": key}]
            self.driver.execute("actions", {"actions": [{"type": "key", "id": "keys", "actions": stroke}]})

    def focused(self):
        """The label or the text of the element that has the focus."""
        return self.script("const e = document.activeElement; return e.ariaLabel ?? e.innerText")

    def excuse(self, text):
        """The browser itself logs each failed request, which some tests bring about."""
        self._excuses.append(text)

    def complaints(self):
        """What has gone to the console since the last call."""
        messages = [entry["message"] for entry in self.driver.get_log("browser")]
        return [message for message in messages if not any(text in message for text in self._excuses)]

    def settle(self):
        """Waits until every part of the page has its answer, and is drawn."""
        self.find("main .lead")
        self.see_none(".loading")
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
