import csv
import io
import re
from xml.etree import ElementTree

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

UNEVEN = ["run.mode=bounded", "run.bound=4", "machine.pes=8", "machine.cost.slowdown=[1, 1, 1, 3, 1, 1, 1, 1]"]


def rows_of(page, figure):
    return list(csv.reader(io.StringIO(page.export(figure, "CSV"))))


def test_a_report_opens_with_the_answer_and_loads_nothing(page):
    results = page.report("fruit-classifier.toml")["results"]
    assert (f"ended normally. Its accuracy on the holdout is {results['accuracy']:.4g}, "
            f"against a baseline of {results['baseline']:.4g}.") in page.text("#answer")
    assert "model.epochs" in page.text("#settings")
    assert page.text("#command").startswith("ganglion run ")
    assert "The share of rows that get the right answer." in page.text("#facts")
    assert page.browser.execute_script("return performance.getEntriesByType('resource').length") == 0


@pytest.mark.parametrize("cost, limit", [
    ("operation=1e-6", "computing"),
    ("operation=1e-6, slowdown=[1, 1, 9, 1]", "uneven work: PE 2"),
    ("startup=1e-3", "sending"),
    ("bandwidth=1e3", "a link"),
    ("latency=1, operation=1e-9", "waiting")])
def test_it_names_what_limited_a_run(page, cost, limit):
    page.report("topologies.toml", "machine.pes=4", "run.steps=3", f"machine.cost={{{cost}}}")
    assert f"limited by {limit}" in page.text("#answer")


@pytest.mark.parametrize("example, settings, words", [
    ("lateness.toml", ["run.duration=5", "run.pace=1e-2"], "limited by its pace"),
    ("four-colours.toml", [], "It is left with 0 conflicts."),
    ("nil/xor.nil", [], "1 xor 1 = ")])
def test_it_gives_each_models_own_answer(page, example, settings, words):
    page.report(example, *settings)
    assert words in page.text("#answer, #printed")


def test_a_resumed_run_says_which_steps_it_has_priced(page):
    saved, costs = page.folder / "saved.ckpt", "machine.cost.preset=transputer"
    page.report("fruit-classifier.toml", costs, options=["--stop-after", "10", "--checkpoint", saved])
    assert "was stopped early" in page.text("#answer")
    page.report("fruit-classifier.toml", costs, options=["--resume", saved])
    assert "the steps after step 10 take" in page.text("#answer")


@pytest.mark.parametrize("example, title", [
    ("fruit-map.toml", "Labels"), ("four-colours.toml", "Colouring"), ("repair.toml", "Recalled"),
    ("cuba.toml", "Spikes"), ("slots.toml", "Paths"), ("parabola.toml", "Fit"), ("nil/xor.nil", "Blocks")])
def test_each_kind_of_figure_is_read_by_keyboard_and_exported(page, example, title):
    page.report(example)
    figure = page.figure(title)
    page.find(f"{figure} .stage > svg").send_keys(Keys.ARROW_RIGHT)
    assert page.find(f"{figure} .tip").is_displayed() and page.text(f"{figure} .tip")
    assert len(rows_of(page, figure)) > 1
    assert ElementTree.fromstring(page.export(figure, "SVG")).tag == "{http://www.w3.org/2000/svg}svg"
    markup = re.sub('"data:[^"]*"', "", page.find("main").get_attribute("innerHTML"))
    assert not re.search("NaN|undefined", markup)


def test_the_paths_of_slot_routing_show_failed_pes_and_links(page):
    machine = page.report("slots.toml", "model.iterations=0")["experiment"]["machine"]
    strokes = page.find(page.figure("Paths") + " .faults").get_attribute("d").count("M")
    assert strokes == len(machine["failed_pes"]) + len(machine["failed_links"]) > 1


def test_a_chart_has_units_and_values_and_zooms(page):
    pes = page.report("topologies.toml", *UNEVEN)["traffic"]["pes"]
    figure = page.figure("Each PE's time")
    assert "simulated time (ms)" in page.texts(f"{figure} text")
    assert [float(row[2]) for row in rows_of(page, figure) if row[0] == "waiting"] == [
        pe["waiting_seconds"] for pe in pes]
    chart = page.find(f"{figure} .stage > svg")
    page.browser.execute_script("arguments[0].scrollIntoView()", chart)
    ActionChains(page.browser).move_to_element(chart).perform()
    assert re.search(r"PE: \d\nsimulated time: [\d.]+ .?s", page.text(f"{figure} .tip"))
    whole = page.texts(f"{figure} text")
    chart.send_keys("++")
    assert page.texts(f"{figure} text") != whole
    chart.send_keys("0")
    assert page.texts(f"{figure} text") == whole
    assert len(rows_of(page, page.figure("Each PE's staleness"))) == 1 + 2 * 8


@pytest.mark.parametrize("machine", [
    "topology='torus', rows=4, cols=4", "topology='torus', rows=64, cols=64", "topology='hypercube', dimension=12",
    "topology='extended-hypercube', k=3, levels=2", "topology='extended-hypercube', k=3, levels=4"])
def test_the_busiest_link_leads_the_table_and_is_tied_to_the_picture(page, machine):
    link = page.report("topologies.toml", f"machine={{{machine}, placement='random', cost.preset='transputer'}}",
                       "run.steps=1")["traffic"]["busiest_link"]
    ends = page.texts("#machine tbody tr:first-child td")[:2]
    assert [int(end.split()[1]) for end in ends] == [link["from"], link["to"]]
    assert page.count("#machine .arrow") == 1
    assert page.count("#machine svg *") < 400
    page.find("#machine tbody tr").click()
    assert page.text("#details h3") == " → ".join(ends)
    assert page.count("#machine .arrow") == 2


def test_a_node_is_chosen_in_the_picture_and_the_table_sorts(page):
    page.report("topologies.toml", *UNEVEN)
    page.find("#machine .stage > svg").send_keys(Keys.HOME, Keys.ARROW_RIGHT, Keys.ENTER)
    assert "sheet: 512 units, 512 to 1023" in page.text("#details")
    assert page.texts("#machine [aria-current=true] td")[0] == "PE 1"
    page.press("at work", "#machine")
    assert page.texts("#machine tbody td")[0] == "PE 3"
    page.find("#machine [aria-current=true]").send_keys(Keys.ARROW_UP)
    assert page.text("#details h3") == page.texts("#machine [aria-current=true] td")[0] != "PE 1"


def test_nets_open_level_by_level(page):
    page.report("regions.toml")
    closed = page.count("#net .block")
    assert "+ " in page.text("#net .block")
    page.press("Open a level")
    assert page.count("#net .block") > closed
    while "Close " in page.text("#net button"):
        page.find("#net .controls button:last-child").click()
    assert page.count("#net .block") == closed


def test_it_fits_a_narrow_window(page):
    page.browser.set_window_size(500, 800)
    page.report("topologies.toml", *UNEVEN)
    page.browser.execute_script("document.body.style.width = '340px'")
    page.until(lambda: page.browser.execute_script("return document.body.scrollWidth") <= 340)


def test_users_text_stays_text(page):
    name = "=</script><img src=x onerror=alert(1)>"
    (page.folder / "rows.txt").write_text(f"x,kind\n1,{name}\n2,b\n")
    (page.folder / "<u>.toml").write_text("model.kind = 'backprop'\ndata = { train = 'rows.txt', label = 'kind' }")
    page.report(page.folder / "<u>.toml")
    assert page.text("#title") == "<u>.toml" and page.count("img, u") == 0
    figure = page.figure("Confusion matrix")
    assert rows_of(page, figure)[0] == ["true class", "'" + name, "b"]
    assert "<img" not in page.export(figure, "SVG")


def test_a_sweep_names_the_best_machine_and_what_limits_each(page):
    points = page.report("topologies.toml", "run.steps=2", verb="sweep")["points"]
    best = min(points, key=lambda point: point["result"]["traffic"]["simulated_seconds"])["values"]
    name = f"topology = {best['topology']}, machine.placement = {best['machine.placement']}"
    assert f"The best in simulated time is {name}" in page.text("#answer")
    assert page.texts("#cases [aria-current=true] td")[:3] == [*best.values(), "★ best"]
    assert len(list(filter(None, page.texts("#cases td:nth-child(4)")))) == 15
    assert page.count("#charts .wide .best") == 1
    page.choose("Show", "traffic.hops")
    page.choose("Against", "machine.placement")
    assert page.text("#charts .wide h3") == "hops against machine.placement"


def test_time_and_not_hops_decides_which_machine_is_best(page):
    page.report("fruit-classifier.toml", "machine.cost.preset=transputer", "model.epochs=2", verb="sweep",
                options=["--vary", "machine.pes=1,4"])
    assert "The best in simulated time is machine.pes = 4" in page.text("#answer")


def test_seeds_alone_give_a_spread_and_no_best(page):
    points = page.report("fruit-classifier.toml", "model.epochs=1", verb="sweep",
                         options=["--vary", "seed=1..4"])["points"]
    mean = sum(point["result"]["results"]["accuracy"] for point in points) / 4
    assert f"Over 4 seeds, accuracy: {mean:.4g} ± " in page.text("#answer")
    assert page.count(".best") == 0


def test_a_sweep_shows_its_failures(page):
    page.report("topologies.toml", "run.steps=1", verb="sweep", options=["--vary", "machine.pes=0,2,4"])
    assert "Of 3 points, 2 ended and 1 failed." in page.text("#answer")
    assert "machine.pes = 0" in page.text("#failures th")
    assert page.count("#charts .wide .failure") == 1


def test_seeds_give_a_spread_and_powers_of_two_a_logarithmic_axis(page):
    points = page.report("repair.toml", verb="sweep", options=[
        "--vary", "run.bound=1,2,4,8,16", "--vary", "seed=1..4", "--show", "results.settled_after"])["points"]
    steps = [point["result"]["results"]["settled_after"] for point in points[-4:]]
    assert [float(cell) for cell in rows_of(page, "#charts .wide")[-1][1:]] == [
        16, sum(steps) / 4, min(steps), max(steps)]
    assert page.count("#charts .wide .spread") == 1
    xs = page.browser.execute_script(
        "return [...document.querySelectorAll('.wide .mark[transform]')].map(mark => mark.getBoundingClientRect().x)")
    assert xs[4] - xs[3] == pytest.approx(xs[1] - xs[0], abs=1)
    page.figure("settling time against real time")
