import shutil

from playwright.sync_api import sync_playwright

from pear_blossom_perception.cli.main import main

QUIET = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]


def test_the_report_works_offline_in_a_phones_browser(simulated_bag, tmp_path, absent):
    chromium = shutil.which("chromium") or absent("no chromium")
    bag = shutil.copytree(simulated_bag, tmp_path / "<b>row & 4")
    assert main(["replay", str(bag), "--out", str(tmp_path / "out"), "--every", "2"]) == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page, asked = browser.new_page(viewport={"width": 360, "height": 700}, offline=True), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto((tmp_path / "out/report.html").as_uri())
        assert page.inner_text("h1") == "<b>row & 4"
        headings = [
            "Row 1",
            "Summary",
            "Faults",
            "Unseen stretches",
            "Branches",
            "Frames",
            "Timings",
        ]
        assert page.locator("h2").all_inner_texts() == headings
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) >= 4
        assert min(widths) > 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert len([url for url in asked if not url.startswith("data:")]) == 1
