"""Retakes docs/images/page.png: `cd tests && python -m page.screenshot`."""

import subprocess
import sys
import tempfile
from pathlib import Path

from cxrdraft import Drafter
from page.browser import launched
from serving import serving

ROOT = Path(__file__).resolve().parents[2]


def main():
    with tempfile.TemporaryDirectory() as folder:
        bank = Path(folder) / "bank"
        build = ["index", "build", ROOT / "index" / "example.yaml", "--out", bank]
        subprocess.run([sys.executable, "-m", "cxrdraft", *build], check=True)
        drafter = Drafter.load(index=bank)
        with serving(drafter, reader_keys="Example^Reader:key") as service, launched() as browser:
            page = browser.new_page(viewport={"width": 1440, "height": 810})
            page.set_default_timeout(120_000)
            page.add_init_script("sessionStorage['cxrdraft.key'] = 'key'")
            page.goto(service.url)
            page.get_by_role("button", name="Try a sample film").click()
            page.locator("#first .heat").wait_for()
            if not page.locator(".line[aria-current=true][data-mark=quoted]").count():
                page.locator("[data-section=findings] [data-mark=quoted]").last.click()
            page.locator("#detail mark").wait_for()
            page.mouse.move(0, 0)
            page.screenshot(path=ROOT / "docs" / "images" / "page.png", animations="disabled")


if __name__ == "__main__":
    main()
