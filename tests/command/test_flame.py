"""The flame page, in headless Chromium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from support.command import gmon2
from support.pprof_writer import SyntheticProfile

QUIET = "headless disable-gpu disable-quic no-first-run disable-background-networking"
QUIET += " disable-component-update disable-sync window-size=1200,800"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = [*QUIET.split(), f"user-data-dir={tmp_path_factory.mktemp('chromium')}"]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


class Page:
    def __init__(self, browser, lab):
        gmon2(lab, "flame", "-o", "page.html")
        self.browser = browser
        browser.get((lab.dir / "page.html").as_uri())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        (found,) = self.all(selector)
        return found

    def shares(self):
        """Each frame's name and percentage of the width."""
        width = self.one("#graph").rect["width"]
        return sorted((frame.text, round(100 * frame.rect["width"] / width)) for frame in self.all(".frame"))

    def calls(self):
        rows = [row.find_elements(By.TAG_NAME, "td") for row in self.all("#functions tr")]
        return {cells[3].text: cells[2].text for cells in rows if cells[2].text}

    def errors(self):
        return self.browser.get_log("browser")


def test_zoom_search_and_pickers(browser, known):
    page = Page(browser, known)
    whole = page.shares()
    assert ("serve", 70) in whole and ("main", 30) in whole
    assert page.calls() == {"read": "8,589,934,597", "walk": "11"}

    next(frame for frame in page.all(".frame") if frame.text == "serve").click()
    assert page.shares() == [("all", 100), ("read", 43), ("serve", 100)]
    page.one("#reset").click()
    assert page.shares() == whole

    Select(page.one("#thread")).select_by_visible_text("main (7)")
    assert page.calls() == {"read": "5", "walk": "11"}
    Select(page.one("#region")).select_by_visible_text("load")
    assert page.shares() == [("all", 100), ("main", 100), ("read", 100), ("walk", 100)]

    Select(page.one("#region")).select_by_index(0)
    page.one("#search").send_keys("REA")
    assert [frame.text for frame in page.all(".match")] == ["read"]
    assert "66.7%" in page.one("#matched").text
    webdriver.ActionChains(browser).move_to_element(page.one(".match")).perform()
    assert "5 calls" in page.one("#details").text
    assert page.errors() == []


def test_names_stay_text(browser, lab):
    name = "</script><b id=\"made\">'&amp;\\{{profile}}"
    region = "<!--<script>\"'<img id=made>"
    labels = {"thread_name": name, "region": region, "region_path": region}
    profile = SyntheticProfile().time([name], 5, **labels).calls("main", name, 2**53 + 1, **labels)
    profile.write(lab.dir / "gmon2.pb")
    page = Page(browser, lab)
    Select(page.one("#region")).select_by_index(1)
    assert Select(page.one("#region")).first_selected_option.text == region
    assert page.shares() == [(name, 100), ("all", 100)]
    assert page.calls() == {name: "9,007,199,254,740,993"}
    assert page.all("#made") == [] and page.errors() == []
