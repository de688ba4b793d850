"""Drives the viewer in headless Chromium. With SCREENSHOTS set to a folder, each test leaves a picture there."""
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build/ganglion"


@pytest.fixture(scope="session")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless disable-gpu disable-quic no-first-run disable-background-networking "
                 "disable-component-update disable-sync").split():
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as opened:
        yield opened


class Page:
    def __init__(self, browser, folder):
        self.browser, self.folder, self.runs = browser, folder, []

    def command(self, verb, experiment, settings, *options):
        changes = [word for change in settings for word in ("--set", change)]
        return [PROGRAM, verb, ROOT / "examples" / experiment, *changes, *options, "--json"]

    def report(self, experiment, *settings, verb="run", options=()):
        """Opens the report of a command, and returns what that printed."""
        done = subprocess.run(self.command(verb, experiment, settings, *options, "--out", self.folder / "out"),
                              capture_output=True, text=True)
        assert done.stdout, done.stderr
        self.browser.get((self.folder / "out/report.html").as_uri())
        self.until(lambda: self.count("figure") > 0 and self.count(".stage > svg:empty") == 0)
        return json.loads(done.stdout)

    def watch(self, experiment, *settings):
        """Starts a paused run and opens its page. Returns its process and its address."""
        run = subprocess.Popen(self.command("run", experiment, settings, "--listen", "0", "--paused"), cwd=self.folder,
                               stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.runs.append(run)
        address = re.search(r"http://\S+", run.stderr.readline())[0]
        self.browser.get(address)
        self.await_text("#state", "paused")
        return run, address

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)", selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def count(self, selector):
        return len(self.texts(selector))

    def figure(self, title):
        """A selector for the figure with this title."""
        self.until(lambda: title in self.texts("figure h3"))
        number = self.texts("figure h3").index(title)
        self.browser.execute_script("document.querySelectorAll('figure')[arguments[0]].id = arguments[1]",
                                    number, f"figure-{number}")
        self.until(lambda: self.count(f"#figure-{number} .stage > svg > *") > 0)
        return f"#figure-{number}"

    def until(self, condition):
        WebDriverWait(self.browser, 30, 0.05, [StaleElementReferenceException]).until(lambda _: condition())

    def await_text(self, selector, text):
        self.until(lambda: text in self.texts(selector))

    def press(self, label, within=""):
        buttons = f"{within} button"
        self.browser.find_elements(By.CSS_SELECTOR, buttons)[self.texts(buttons).index(label)].click()

    def choose(self, name, option):
        Select(self.find(f"select[name='{name}']")).select_by_visible_text(option)

    def export(self, figure, kind):
        self.press(kind, figure)
        # The browser first takes the name with an empty file, and then renames the whole one to it.
        self.until(lambda: any(file.stat().st_size > 0 for file in self.folder.glob(f"*.{kind.lower()}")))
        [file] = self.folder.glob(f"*.{kind.lower()}")
        contents = file.read_text()
        file.unlink()
        return contents


@pytest.fixture
def page(browser, tmp_path, request):
    browser.set_window_size(1200, 900)
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    opened = Page(browser, tmp_path)
    yield opened
    if folder := os.environ.get("SCREENSHOTS"):
        browser.set_window_size(browser.get_window_size()["width"],
                                browser.execute_script("return document.body.scrollHeight") + 220)
        browser.execute_async_script("setTimeout(arguments[0], 500)")
        browser.save_screenshot(f"{folder}/{request.node.name.replace('/', '-')}.png")
    log = browser.get_log("browser")
    browser.get("about:blank")
    for run in opened.runs:
        run.kill()
        run.communicate()
    # A refused command and a broken line are the page's to report, and are no faults of its own.
    assert [entry["message"] for entry in log if entry["source"] != "network"] == []
