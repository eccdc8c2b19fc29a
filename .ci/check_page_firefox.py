"""Test the Copy button and the downloads of report.html from file:// in Firefox.

Usage: check_page_firefox.py REPORT_HTML

The run must have wrong answers. Playwright cannot drive Firefox ESR, so this uses Marionette.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

TIMEOUT_SECONDS = 20


def check_copy_button(firefox: Marionette) -> None:
    button = firefox.find_element(By.CSS_SELECTOR, ".copy")
    button.click()
    Wait(firefox, TIMEOUT_SECONDS).until(lambda _: button.text == "Copied")
    firefox.execute_script("document.body.append(document.createElement('textarea'))")
    text_area = firefox.find_element(By.CSS_SELECTOR, "textarea")
    text_area.send_keys(Keys.CONTROL, "v")
    command = firefox.find_element(By.CSS_SELECTOR, ".command code").text
    assert text_area.get_property("value") == command


def download_file(firefox: Marionette, path: Path) -> bytes:
    """Click the link for the name of `path`, and return the file that Firefox saves there."""
    firefox.find_element(By.CSS_SELECTOR, f"a[download='{path.name}']").click()
    Wait(firefox, TIMEOUT_SECONDS).until(
        lambda _: path.exists() and path.stat().st_size and not any(path.parent.glob("*.part")),
        message=f"{path.name} was not downloaded",
    )
    return path.read_bytes()


def check_downloads(firefox: Marionette, report_directory: Path, download_directory: Path) -> None:
    png_bytes = download_file(firefox, download_directory / "agreement.png")
    assert png_bytes.startswith(b"\x89PNG") and int.from_bytes(png_bytes[16:20], "big") == 1500
    for path in ["charts/agreement.svg", "tables/speedups.csv", "charts/agreement.pdf"]:
        file = report_directory / path
        assert download_file(firefox, download_directory / file.name) == file.read_bytes(), path


def main() -> None:
    page_path = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as directory:
        firefox = Marionette(
            bin=shutil.which("firefox-esr") or shutil.which("firefox"),
            headless=True,
            gecko_log=f"{directory}/gecko.log",
            prefs={"browser.download.folderList": 2, "browser.download.dir": directory},
        )
        try:
            firefox.start_session()
            # A copy has no charts beside it, so its downloads must be embedded.
            firefox.navigate(Path(shutil.copy(page_path, directory)).as_uri())
            check_copy_button(firefox)
            check_downloads(firefox, page_path.parent, Path(directory))
        finally:
            firefox.cleanup()
    print("page: all checks passed in Firefox")


if __name__ == "__main__":
    main()
