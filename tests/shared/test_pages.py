"""What a page does with whatever an analysis gives it."""

import numpy as np
import pandas as pd
import pytest

from genesieve.pages.content import Listing, Page, Picture
from genesieve.pages.study import render_study
from genesieve.plotting import new_figure, save_figure
from genesieve.results import write_claims, write_summary
from genesieve.runs.folders import StudyFolder
from genesieve.runs.provenance import describe_run
from tests.browser import chromium, column, opened

NAMES = ["<b>x</b>", "=1+1", "1.234567", "007", "</script><!--", "{{ 7 * 7 }}", "a&amp;b", "基因"]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def write_page(folder, listings, pictures=(), text="text"):
    write_summary({text: text, "id": "1.234567"}, folder / "summary.tsv")
    write_claims([], folder / "claims.tsv")
    settings = {"groups": [text]}
    record = describe_run(
        StudyFolder("gwas", "s"), seed=1, settings=settings, checksums={text: "0"}
    )
    page = Page(text, [text], [text], pictures, listings, text, [text])
    html = render_study(page, record | {"simulated": False}, folder, ["summary.tsv"])
    (folder / "study.html").write_text(html, "utf-8")
    return folder / "study.html"


def test_users_text_stays_text_and_can_be_searched_for(browser, tmp_path):
    rows = pd.DataFrame({"<b>gene</b>": NAMES, "value": np.arange(len(NAMES))})
    path = write_page(tmp_path, [Listing("<b>x</b>", "", rows, "a.tsv")], text="<b>x</b>")
    with opened(browser, path) as page:
        assert column(page.locator("table.listing"), 1) == NAMES
        assert page.locator("b").all_text_contents() == ["s"]  # the study's name, in the trail
        assert "1.234567" in page.locator("details").first.text_content()
        for name in NAMES:
            page.fill("input[type=search]", name)
            page.wait_for_function("document.querySelectorAll('.listing tbody tr').length == 1")
            assert column(page.locator("table.listing"), 1) == [name]


def test_numbers_sort_as_numbers_with_empty_cells_last(browser, tmp_path):
    rows = pd.DataFrame({"p": [0.5, np.nan, 1.23456e-30, 10, 2, 123456789]})
    with opened(browser, write_page(tmp_path, [Listing("", "", rows, "a.tsv")])) as page:
        rising = ["1.235e-30", "0.5", "2", "10", "123456789"]
        for state, expected in (("ascending", rising), ("descending", rising[::-1])):
            page.click("table.listing th")
            page.wait_for_selector(f"th[aria-sort={state}]")
            assert column(page.locator("table.listing"), 1) == [*expected, ""]


def test_a_mention_is_marked_after_characters_that_javascript_counts_twice(browser, tmp_path):
    rows = pd.DataFrame({"sentence": ["\U0001d6fc <i> V600E is"], "start": [6], "end": [11]})
    listing = Listing("", "", rows, "a.tsv", marked=("sentence", "start", "end"))
    with opened(browser, write_page(tmp_path, [listing])) as page:
        assert page.locator("mark").all_text_contents() == ["V600E"]
        assert page.locator("table.listing td").all_text_contents() == list(rows["sentence"])


def test_a_million_rows_and_many_figures_give_a_small_page(browser, tmp_path):
    rng = np.random.default_rng(1)
    figure, axes = new_figure()
    axes.imshow(rng.random((300, 300)))
    (tmp_path / "figures").mkdir()
    save_figure(figure, [tmp_path / "figures" / "noise.png"])
    rows = pd.DataFrame({"sentence": "<é>" * 100, "p": rng.random(10**6)})
    listings = [Listing(title, "", rows, "a.tsv") for title in "ab"]
    path = write_page(tmp_path, listings, [Picture("noise", "", "")] * 50)
    assert path.stat().st_size < 10**7
    with opened(browser, path) as page:
        assert "of 1,000,000 rows" in page.locator(".more").first.text_content()
        assert page.locator("table.listing tbody tr").count() == 20
        assert page.locator("figure a").count() == 100
