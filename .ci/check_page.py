"""Test report.html from file:// in Chromium: at two widths, in both colour schemes, by keyboard
and in print.

Usage: check_page.py REPORT_HTML

The run must have several solvers and wrong answers, so that the page has all its sections.
"""

import itertools
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Literal

from playwright.sync_api import Page, expect, sync_playwright

COLOUR_SCHEMES: list[Literal["light", "dark"]] = ["light", "dark"]
VIEWPORT_WIDTHS = [390, 1280]
VIEWPORT_HEIGHT = 800
MAX_TAB_PRESSES = 500


def focus_by_keyboard(page: Page, selector: str) -> None:
    """Press Tab until the focused element matches `selector`."""
    for _ in range(MAX_TAB_PRESSES):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    sys.exit(f"no element matching {selector} had focus within {MAX_TAB_PRESSES} presses of Tab")


def check_initial_view(page: Page, viewport_width: int, colour_scheme: str) -> None:
    scroll_width = page.evaluate("document.documentElement.scrollWidth")
    assert scroll_width == viewport_width, f"page is {scroll_width} px, expected {viewport_width}"
    red_channel = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (int(red_channel) < 128) == (colour_scheme == "dark")
    chart_filter = page.evaluate("getComputedStyle(document.querySelector('figure img')).filter")
    assert ("invert" in chart_filter) == (colour_scheme == "dark")
    expect(page.locator(".verdict")).to_be_in_viewport()


def check_copy_button(page: Page) -> None:
    focus_by_keyboard(page, ".copy")
    page.keyboard.press("Enter")
    expect(page.locator(".copy").first).to_have_text("Copied")
    # Pasting needs no permission to read the clipboard.
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.locator("textarea").press("ControlOrMeta+v")
    expect(page.locator("textarea")).to_have_value(page.locator(".command code").first.inner_text())


def download_file(page: Page, name: str) -> bytes:
    with page.expect_download() as download:
        page.locator(f"a[download='{name}']").click()
    assert download.value.suggested_filename == name
    return download.value.path().read_bytes()


def check_downloads(page: Page, report_directory: Path) -> None:
    expect(page.locator("[data-gzip]")).to_have_count(0)
    for path in ["charts/agreement.svg", "charts/agreement.pdf", "tables/speedups.csv"]:
        file = report_directory / path
        assert download_file(page, file.name) == file.read_bytes(), f"{path} differs"
    png_bytes = download_file(page, "agreement.png")
    assert png_bytes.startswith(b"\x89PNG") and int.from_bytes(png_bytes[16:20], "big") == 1500


def check_map_dialog(page: Page) -> None:
    focus_by_keyboard(page, ".enlarge")
    page.keyboard.press("Enter")
    page.locator("dialog svg").click()
    expect(page.locator("dialog")).to_be_visible()
    page.mouse.click(2, 2)
    expect(page.locator("dialog")).to_be_hidden()


def check_map_tables(page: Page) -> None:
    last_row = page.locator("table.maps tr").last
    last_row.evaluate("row => row.scrollIntoView({block: 'center'})")
    expect(last_row).to_be_in_viewport(ratio=0.99)
    page.locator("table.map-times").scroll_into_view_if_needed()
    page.locator("table.map-times").evaluate("table => table.parentNode.scrollBy(10000, 0)")
    expect(page.locator("table.map-times tbody .name").first).to_be_in_viewport(ratio=0.9)


def check_sorting(page: Page) -> None:
    table = page.get_by_role("region", name="speedups")
    names = table.locator("tbody .name")
    table.get_by_role("button", name="algorithm").click()
    weights = [float(name.split("=")[1]) for name in names.all_inner_texts() if "=" in name]
    assert weights == [1.25, 1.5, 2, 10], weights

    interval_header = table.get_by_role("button", name="95% interval").first
    interval_header.click()
    ascending_names = names.all_inner_texts()
    interval_header.click()
    assert names.all_inner_texts() != ascending_names


def check_print_layout(page: Page) -> None:
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    expect(page.locator("figure img").last).to_be_visible()
    expect(page.locator("nav")).to_be_hidden()


def main() -> None:
    page_path = Path(sys.argv[1]).resolve()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as directory:
        # A copy has no charts beside it, so its downloads must be embedded.
        page_uri = Path(shutil.copy(page_path, directory)).as_uri()
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for viewport_width, colour_scheme in itertools.product(VIEWPORT_WIDTHS, COLOUR_SCHEMES):
            page = chromium.new_page(
                viewport={"width": viewport_width, "height": VIEWPORT_HEIGHT},
                color_scheme=colour_scheme,
            )
            page.goto(page_uri)
            check_initial_view(page, viewport_width, colour_scheme)
            check_map_dialog(page)
            check_map_tables(page)
            check_sorting(page)
            check_print_layout(page)

        page = chromium.new_page()
        page.goto(page_uri)
        check_copy_button(page)
        check_downloads(page, page_path.parent)
    print("page: all checks passed in Chromium")


if __name__ == "__main__":
    main()
