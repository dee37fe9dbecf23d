"""The report, in headless Chromium."""

import csv
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from conftest import shell

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@pytest.fixture
def page():
    """Afterwards, nothing has been logged or alerted, and nothing requested but the file itself."""
    with sync_playwright() as playwright:
        page, events = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS).new_page(), []
        for event in ("console", "pageerror", "request"):
            page.on(event, lambda found: events.append(found))
        page.on("dialog", lambda found: (events.append(found), found.dismiss()))
        yield page
        assert [getattr(event, "url", event) for event in events] == [page.url]


def report(page, folder, options=""):
    shell(folder, f"litlabel report {options} --out report.html")
    page.goto((folder / "report.html").as_uri())


def test_descriptors_are_searched_sorted_and_opened_by_keyboard_on_a_phone(page, stored):
    page.set_viewport_size({"width": 360, "height": 740})
    report(page, stored)
    names = page.locator("#labels tbody tr:visible th")
    everything = sorted(names.all_inner_texts())
    for expected in (everything, everything[::-1]):
        page.get_by_role("button", name="Descriptor").press("Enter")
        expect(names).to_have_text(expected)
    page.get_by_role("button", name="Found").click()
    found = [int(text) for text in page.locator("#labels tbody td:nth-child(5)").all_inner_texts()]
    assert found == sorted(found, reverse=True) and len(set(found)) > 1
    page.get_by_role("searchbox").fill("GLOBINS")
    expect(names).to_have_text(["Cytoglobin"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.get_by_role("button", name="Cytoglobin").press("Enter")
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("figcaption")).to_have_text(
        ["Scores", "Sentences' similarity to the name", "Articles per year"]
    )
    expect(dialog.locator("li", has_text="confirmed by a curator").locator("mark b")).to_have_text("CYGB")
    assert dialog.get_by_role("link", name="Globins", exact=True).get_attribute("href").startswith("https://meshb.")
    assert dialog.evaluate("dialog => dialog.scrollWidth") <= 360
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Cytoglobin")).to_be_focused()


def test_a_trained_model_gets_the_second_papers_figures(page, stored):
    shell(stored, "litlabel eval --run network")
    report(page, stored, "--run network")
    titles = " ".join(page.locator("main figcaption").all_inner_texts())
    for title in ("most frequent labels", "Precision and recall", "each seed", "Loss in training", "F1 of each label"):
        assert title in titles


def test_users_text_stays_text(page, tmp_path):
    label, title = '</script><img src=x onerror="alert(2)">', f"<script>alert(1)</script> <!-- moss {'x' * 20}"
    for name, rows in [
        ("labels", [["name", "synonyms"], [label, "moss"]]),
        ("articles", [["pmid", "title"], [7, title]]),
    ]:
        with (tmp_path / name).open("w") as file:
            csv.writer(file).writerows(rows)
    shell(tmp_path, "litlabel import labels labels; litlabel import articles articles")
    shell(tmp_path, 'litlabel backfill --labels --method match --run "$RUN"', RUN="<b>'")
    report(page, tmp_path, """--run "<b>'" """)
    expect(page.locator("header b").first).to_have_text("<b>'")
    expect(page.locator("main svg")).to_contain_text(label[:20])
    page.get_by_role("button", name=label).click()
    expect(page.locator("dialog h4 a")).to_have_text(title)
    expect(page.locator("dialog h4 a")).to_have_attribute("href", "https://pubmed.ncbi.nlm.nih.gov/7/")
    expect(page.locator("img")).to_have_count(0)
