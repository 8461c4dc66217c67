"""The reader's own table: pasted or dropped, fitted in the page, and kept there."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import bayesnb as bn
from bayesnb.labs import live, paper, site
from bayesnb.labs.axis import BOTTOM, LEFT, RIGHT, TOP
from bayesnb.labs.typed import resolved
from bayesnb.publish import cells, files
from tests.support.book import labs_of, notebook
from tests.support.browsing import confined_page, served
from tests.support.labs import assert_shows, sentence

PAGE = """<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>Lab</title>
<link rel="icon" href="data:,"><link rel="stylesheet" href="_static/labs/lab.css">
<script src="_static/labs/lab.js"></script><main><h1>Lab</h1>{}</main>"""
NOISE = np.random.default_rng(0).normal(size=60)
TABLE = "secret dose\t<b>yield</b> ($)\tday\n" + "".join(
    f"{i}\t{30 * np.sin(i / 9) + noise:.2f}\t{np.datetime64('2024-01-01') + 3 * i}\n"
    for i, noise in enumerate(NOISE)
)


@pytest.fixture(scope="module")
def lab():
    return labs_of("book/reference/own-data")[0]


@pytest.fixture(scope="module")
def page(browser, runtime_site, lab):
    sources = [cell.source for cell in cells.code(notebook("book/reference/own-data"))]
    bundle = live.bundle(lab, [each for each in sources if "pandas" not in each])
    for name, text in (site.assets() | bundle["files"]).items():
        files.write(runtime_site / "_static/labs" / name, text)
    files.write(runtime_site / "own-data.html", PAGE.format(bundle["html"]))
    with served(runtime_site) as root, confined_page(browser, root) as page:
        page.sent = []
        page.context.on("request", lambda each: page.sent.append((each.method, each.url)))
        page.goto(f"{root}own-data.html")
        yield page
        assert not page.faults


def says(page, text):
    expect(page.get_by_role("status")).to_contain_text(text, timeout=90_000)


def paste(page, text):
    page.locator("textarea").evaluate(
        """(box, text) => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text/plain", text);
          box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
        }""",
        text,
    )


def drop(page, content):
    files = page.evaluate_handle(
        """(bytes) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([new Uint8Array(bytes)], "table.csv"));
          return transfer;
        }""",
        list(content),
    )
    page.locator(".bayesnb-panels").dispatch_event("drop", {"dataTransfer": files})


def scales(page):
    return page.locator(".bayesnb-scales").first.locator("text").all_text_contents()


def test_the_opening_table_has_its_own_scales(page):
    says(page, "flow against year: 100 rows")
    expect(page.locator("[data-axis]:not([display=none])")).to_have_count(0)
    assert {"1900", "1000", "year", "flow"} <= set(scales(page))
    assert not Axe().run(page).violations_count


def test_pasted_columns_get_the_fit_that_python_gives_and_stay_in_the_page(page, lab):
    paste(page, TABLE)
    says(page, "<b>yield</b> ($) against secret dose: 60 rows")
    page.get_by_label("band for").select_option(label="a new y")
    page.wait_for_url(re.compile("own-data.band"))
    page.locator('[data-settled="true"]').wait_for()
    expected = lab.at(**resolved(lab.controls, {"data": TABLE, "band": "a new y"}))
    assert_shows(page.locator(".bayesnb-lab"), expected)
    assert "<b>yield</b> ($)" in scales(page)

    page.go_back()
    expect(page.get_by_label("band for")).to_have_value("0")
    says(page, "against secret dose")
    kept = page.evaluate("JSON.stringify([location, history.state, localStorage, sessionStorage])")
    assert "secret" not in kept + str(page.sent)
    assert {method for method, _ in page.sent} == {"GET"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_dropped_file_gives_the_same_fit_as_a_paste(page, encoding):
    paste(page, TABLE)
    says(page, "against secret dose")
    pasted = sentence(page.locator(".bayesnb-lab"))
    saved = TABLE.replace("\t", ";").replace(".", ",").replace("\n", "\r\n")
    drop(page, saved.replace("secret", "dropped").replace("day", "journée").encode(encoding))
    says(page, pasted.replace("secret", "dropped"))


def test_a_fault_is_named_and_another_column_can_be_chosen(page):
    broken = TABLE.replace("\n7\t", "\nseven\t").encode()
    page.locator("[type=file]").set_input_files(dict(name="a.csv", mimeType="", buffer=broken))
    says(page, "Line 9 has “seven” under “secret dose”")
    page.locator(".bayesnb-columns select").first.select_option(label="day")
    says(page, "against day: 60 rows")
    assert "2024-03" in scales(page)
    page.get_by_label("table").fill("age,smokes\n20,no\n30,\n40,yes\n50,yes")
    says(page, "smokes against age: 3 rows. Rows left out for a missing value: 1.")


def test_the_exported_numbers_are_in_the_units_of_the_table(page):
    paste(page, TABLE)
    says(page, "against secret dose")
    page.get_by_label("band for").select_option(label="the mean of y")
    page.locator('[data-settled="true"]').wait_for()
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Numbers (CSV)").click()
    page.keyboard.press("Escape")
    mean = pd.read_csv(download.value.path()).query("panel == 1 and mark == 'posterior mean'")
    given = pd.read_csv(io.StringIO(TABLE), sep="\t")
    assert mean.x.to_numpy() == pytest.approx(np.linspace(0, 59, 200))
    expected = bn.fit(given.iloc[:, 1], given.iloc[:, 0]).mean(mean.x)
    assert mean.y.to_numpy() == pytest.approx(expected, abs=1e-4)


def test_a_frame_gives_back_the_dates_and_a_figure_has_the_columns_scales(lab):
    shown = lab.at(data="columns 2 and 1 of\n" + TABLE.replace("($)", "$_$"))
    given, dots = pd.read_csv(io.StringIO(TABLE), sep="\t"), shown.to_frame().head(60)
    assert pd.to_datetime(dots.x).tolist() == pd.to_datetime(given.day).tolist()
    assert dots.y.tolist() == given.iloc[:, 1].tolist()
    (ax,) = paper.figure(shown, None, 1, {}).axes
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("day", r"<b>yield</b> \$_\$")
    ticks = {label.get_text(): label.get_position()[0] for label in ax.get_xticklabels()}
    assert ticks["2024-03"] == pytest.approx(60 / 177)


def test_each_tick_stands_where_its_value_is_drawn(lab):
    control = lab.controls["data"]
    data = control.resolve("a,b\n-0.004,2e9\n0.013,7.5e9\n0.002,3e9")
    across, up = control.shown(data)["ticks"]
    for ticks, place, ends in (across, data.across, (LEFT, RIGHT)), (up, data.up, (BOTTOM, TOP)):
        assert 2 <= len(ticks) <= 5
        for position, text in ticks:
            share = place(float(text.replace("−", "-")))
            assert position == pytest.approx(np.interp(share, (0, 1), ends), abs=0.01)
