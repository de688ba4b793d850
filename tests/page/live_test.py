import http.server
import json
import re
import signal
import subprocess
import threading
import urllib.request

from selenium.webdriver.common.keys import Keys


def send(page, command, number):
    field = page.find(f"#{command} + input")
    field.clear()
    field.send_keys(str(number), Keys.ENTER)


def held_at(page, step):
    page.until(lambda: page.text("#steps") == f"step {step:,}" and page.text("#state") == "paused")


def test_a_run_is_stepped_and_saved_and_ends_as_its_report(page):
    run, _ = page.watch("fruit-map.toml", "data.image=[2, 2]")
    assert page.text("#title") == "fruit-map.toml"
    prototypes = page.figure("Prototypes") + " image"
    first = page.find(prototypes).get_attribute("href")
    page.press("Step by")
    held_at(page, 1)
    send(page, "step", 49)
    held_at(page, 50)
    send(page, "until", 700)
    held_at(page, 700)
    page.until(lambda: page.find(prototypes).get_attribute("href") != first)
    send(page, "until", 5)
    page.until(lambda: "cannot go back" in page.text("#notice"))
    page.press("Save a checkpoint")
    page.until(lambda: "Saved step 700" in page.text("#notice"))
    assert (page.folder / "fruit-map.step-700.ckpt").exists()
    page.press("Resume")
    page.await_text("#state", "ended")
    assert page.text("#steps") == "step 4,000"
    assert "ran 4,000 steps" in page.text("#answer")
    assert page.text("#command").endswith("--set 'data.image=[2, 2]' --json")
    plain = subprocess.check_output(page.command("run", "fruit-map.toml", ["data.image=[2, 2]"]))
    assert json.load(run.stdout)["digest"] == json.loads(plain)["digest"]


def test_a_reloaded_page_shows_recent_traffic_and_not_the_whole_run(page):
    page.watch("fruit-map.toml")
    send(page, "until", 2000)
    held_at(page, 2000)
    send(page, "step", 1)
    held_at(page, 2001)
    page.until(lambda: "in step 2,001." in page.text("#machine figcaption p"))
    rows = page.texts("#machine tbody tr")
    page.browser.refresh()
    page.until(lambda: "in step 2,001." in page.text("#machine figcaption p"))
    assert page.texts("#machine tbody tr") == rows
    assert max(map(int, page.texts("#machine tbody td:last-child"))) < 10


def test_it_pauses_a_run_and_says_when_that_is_stopped(page):
    run, address = page.watch("fruit-map.toml", "model.iterations=100000000")
    page.press("Resume")
    page.await_text("#state", "running")
    urllib.request.urlopen(address + "until?step=99000000", data=b"").close()
    urllib.request.urlopen(address + "step", data=b"").close()
    page.await_text("#state", "paused")
    page.press("Resume")
    page.await_text("#state", "running")
    page.press("Pause")
    page.await_text("#state", "paused")
    step = int(re.sub(r"\D", "", page.text("#steps")))
    page.press("Step by")
    held_at(page, step + 1)
    run.send_signal(signal.SIGINT)
    page.await_text("#state", "stopped")
    assert run.wait() == 130


def test_it_says_why_a_run_has_failed(page):
    page.watch("topologies.toml", "layer.sheet.unit=linear", "connect.1.weight=1e10")
    page.press("Resume")
    page.await_text("#state", "failed")
    assert "sheet" in page.text("#notice") and "step 4" in page.text("#notice")


def test_it_says_when_a_run_has_been_killed(page):
    run, _ = page.watch("xor.toml")
    run.kill()
    page.await_text("#state", "lost")
    assert "connection to the run was lost" in page.text("#notice")


def test_the_bound_is_changed_while_leads_and_staleness_are_shown(page):
    page.watch("topologies.toml", "run.mode=bounded", "run.bound=2", "run.steps=500", "machine.pes=8",
               "machine.cost.slowdown=[1, 1, 1, 3, 1, 1, 1, 1]")

    def greatest_lead():
        rows = page.export(page.figure("Each PE's lead"), "CSV").splitlines()[1:]
        return max(int(row.split(",")[2]) for row in rows)

    send(page, "step", 20)
    held_at(page, 20)
    page.figure("Each PE's staleness")
    assert greatest_lead() == 2
    send(page, "bound", 6)
    page.until(lambda: "The bound is 6 after step 20" in page.text("#notice"))
    send(page, "step", 30)
    held_at(page, 50)
    page.until(lambda: greatest_lead() == 6)


def test_spikes_are_drawn_as_they_come(page):
    page.watch("cuba.toml", "machine.pes=4")
    send(page, "step", 500)
    held_at(page, 500)
    page.until(lambda: len(page.export(page.figure("Spikes"), "CSV").splitlines()) > 20)
    assert "rate (Hz)" in page.text(page.figure("Rates"))


def test_names_stay_text(page):
    name = "<img src=x onerror=alert(1)>"
    page.watch("xor.toml", "connect=[]", f"layer.both.name='{name}'")
    page.until(lambda: name in page.text("#findings"))
    assert page.count("img") == 0


def test_a_page_of_another_site_cannot_steer(page):
    _, address = page.watch("fruit-map.toml")

    class EmptyPage(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), EmptyPage) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.browser.get(f"http://localhost:{other.server_port}/")
        was_sent = page.browser.execute_async_script(
            "fetch(arguments[0], {method: 'POST', mode: 'no-cors'})"
            ".then(() => arguments[1](true), () => arguments[1](false))", address + "resume")
        other.shutdown()
    assert was_sent
    urllib.request.urlopen(address + "step", data=b"").close()
    page.browser.get(address)
    held_at(page, 1)
