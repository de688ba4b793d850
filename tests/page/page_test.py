"""Drives the live page in headless Chromium."""

import http.server
import json
import os
import re
import shutil
import signal
import subprocess
import threading
import unittest
import urllib.request
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

ROOT = Path(__file__).resolve().parents[2]
FRUIT_MAP = [ROOT / "examples/fruit-map.toml"]


def open_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless disable-gpu disable-quic no-first-run disable-background-networking "
                 "disable-component-update disable-sync window-size=1180,900").split():
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class LivePage(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = open_browser()
        cls.addClassCleanup(cls.browser.quit)

    def start(self, *arguments):
        """Starts a paused run, and returns its process and its address."""
        run = self.enterContext(subprocess.Popen(
            [ROOT / "build/ganglion", "run", *arguments, "--json", "--listen", "0", "--paused"],
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        self.addCleanup(run.kill)
        address = re.search(r"http://\S+", run.stderr.readline())[0]
        self.browser.get(address)
        self.await_text("state", "paused")
        return run, address

    def text(self, element):
        return self.browser.find_element(By.ID, element).text

    def await_that(self, condition):
        WebDriverWait(self.browser, 30, poll_frequency=0.05).until(lambda _: condition())

    def await_text(self, element, text):
        self.await_that(lambda: self.text(element) == text)

    def click(self, button):
        self.browser.find_element(By.ID, button).click()

    def count(self, selector):
        return len(self.browser.find_elements(By.CSS_SELECTOR, selector))

    def test_it_draws_a_run_and_steps_it_to_the_same_digest(self):
        self.browser.get_log("browser")
        run, _ = self.start(*FRUIT_MAP)
        self.assertEqual(self.text("title"), "fruit-map.toml")
        for step in (1, 2):
            self.click("step")
            self.await_text("steps", f"step {step}")
        self.assertEqual(self.count("#machine rect"), 12)
        self.assertEqual(self.count("#machine path"), 24)
        self.assertEqual(self.count("#layers canvas"), 1)
        self.assertEqual(self.count("#leads rect"), 12)
        self.click("resume")
        self.await_text("state", "ended")
        self.assertEqual(self.text("steps"), "step 4,000")
        self.assertEqual(self.count("#curves .curve"), 1)
        self.assertEqual(self.browser.get_log("browser"), [])
        plain = subprocess.check_output([ROOT / "build/ganglion", "run", *FRUIT_MAP, "--json"])
        self.assertEqual(json.load(run.stdout)["digest"], json.loads(plain)["digest"])

    def test_it_pauses_a_run_and_says_when_that_is_stopped(self):
        run, _ = self.start(*FRUIT_MAP, "--set", "model.iterations=100000000")
        self.click("resume")
        self.await_text("state", "running")
        self.click("pause")
        self.await_text("state", "paused")
        step = int(re.sub(r"\D", "", self.text("steps")))
        self.click("step")
        self.await_text("steps", f"step {step + 1:,}")
        run.send_signal(signal.SIGINT)
        self.await_text("state", "stopped")
        self.assertEqual(run.wait(), 130)

    def test_names_stay_text(self):
        name = "<img src=x onerror=alert(1)>"
        self.start(ROOT / "examples/xor.toml", "--set", "connect=[]",
                   "--set", f"layer.both.name='{name}'")
        self.assertIn(name, self.text("layers"))
        self.assertEqual(self.count("img"), 0)

    def test_a_page_of_another_site_cannot_steer(self):
        _, address = self.start(*FRUIT_MAP)

        class EmptyPage(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.end_headers()

            def log_message(self, *_):
                pass

        other = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), EmptyPage))
        threading.Thread(target=other.serve_forever).start()
        self.addCleanup(other.shutdown)
        self.browser.get(f"http://localhost:{other.server_port}/")
        was_sent = self.browser.execute_async_script(
            "fetch(arguments[0], {method: 'POST', mode: 'no-cors'})"
            ".then(() => arguments[1](true), () => arguments[1](false))", address + "resume")
        self.assertTrue(was_sent)
        urllib.request.urlopen(address + "step", data=b"").close()
        self.browser.get(address)
        self.await_text("steps", "step 1")
        self.assertEqual(self.text("state"), "paused")


if __name__ == "__main__":
    unittest.main()
