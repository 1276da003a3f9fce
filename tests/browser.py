"""Open pages in headless Chromium, as a reader would."""

import os
import shutil
from contextlib import contextmanager
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@contextmanager
def opened(browser, path, width=1280):
    """Yield the page; it must have caused no error and asked for nothing but itself."""
    page, faults = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
    page.goto(path.as_uri())
    yield page
    page.close()
    assert faults == []


def column(table, number):
    """The text of a listing's visible cells in one column, counted from 1."""
    return table.locator(f"tbody tr td:nth-child({number})").all_text_contents()


def assert_page_works(page, folder):
    """A study's page shows all its figures, links to files, and sorts and searches a table."""
    widths = page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)")
    assert len(widths) == len(list(folder.glob("figures/*.png")))
    assert min(widths) > 0
    assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")
    for link in page.eval_on_selector_all("a", "all => all.map(a => a.getAttribute('href'))"):
        assert link.startswith("#") or (folder / unquote(link)).exists()

    listing = page.locator(".dt-container").first
    heading = listing.locator("th.dt-right").first
    number = heading.evaluate("cell => cell.cellIndex + 1")
    for sign, state in ((1, "ascending"), (-1, "descending")):
        heading.click()
        expect(heading).to_have_attribute("aria-sort", state)
        values = [sign * float(cell) for cell in column(listing, number) if cell]
        assert values == sorted(values)
    word = column(listing, 1)[0]
    listing.locator("input[type=search]").fill("no such word")
    expect(listing.locator("td.dt-empty")).to_be_visible()
    listing.locator("input[type=search]").fill(word)
    expect(listing.locator("tbody tr").first).to_contain_text(word)
