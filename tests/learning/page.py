"""Uses the page of `freshet explain` in Chromium. With an argument, saves a picture of it there."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/tone_map.br"
MARKUP = "</script><!-- <img src=x onerror=document.title=1> &amp; /* data */ é"


def visit(source):
    page = Path(folder) / "page.html"
    command = [os.environ["FRESHET"], "explain", source, "--format", "html", "-o", page]
    subprocess.run(command, check=True)
    browser.get(page.as_uri())


def find(selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def texts(selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)"
    return [text.strip() for text in browser.execute_script(script, selector)]


def line(pane, words):
    number = next(at for at, text in enumerate(texts(f"#{pane} .line"), 1) if words in text)
    return find(f"#{pane}-{number}")


def press(*keys):
    webdriver.ActionChains(browser).send_keys(*keys).perform()


def counterparts_light_up():
    visit(EXAMPLE)
    line("source", "level = light / (1.0f + light)").click()
    assert all("compress" in text for text in texts(".call.lit")) and texts(".call.lit")
    for tab in browser.find_elements(By.CSS_SELECTOR, "#generated-tabs button"):
        tab.click()
        lit = texts("#generated .lit")
        assert lit and all("light" in text for text in lit), lit
    assert texts("#generated-tabs button") == ["C++", "OpenCL", "CUDA"]

    line("generated", "// encode").click()
    assert "pixel = 255.0f * sqrt(level);" in texts("#source .lit")
    find('[aria-label^="lamp"]').click()
    assert any(text.startswith("kernel void lamp") for text in texts("#source .lit"))
    assert any("lamp_general" in text for text in texts("#generated .lit"))
    assert "because the 'for' on line 36 comes between them" in find("#details").text


def the_switch_unfuses():
    visit(EXAMPLE)
    assert len(texts(".sweep")) == 3
    find("#fused").click()
    assert len(texts(".sweep")) == len(texts(".call")) > 3
    assert "expose_compress_encode" not in "".join(texts("#generated .line"))


def the_keyboard_is_enough():
    visit(EXAMPLE)
    press(Keys.TAB, Keys.TAB, Keys.TAB, Keys.ARROW_DOWN, Keys.ARROW_DOWN)
    assert texts('#source [aria-selected="true"]') == texts("#source-2")
    while not (browser.switch_to.active_element.get_attribute("aria-label") or "").startswith(
        "total"
    ):
        press(Keys.TAB)
        assert browser.switch_to.active_element.tag_name != "body"
    press(Keys.ENTER, Keys.TAB, Keys.TAB)
    for values in (4, 2, 1):
        press(Keys.ENTER)
        assert len(texts(".value.lit")) == values
    assert texts(".value.lit") == ["0–7"]


def it_follows_light_and_dark():
    for scheme, colour in (("dark", "20, 24, 29"), ("light", "255, 255, 255")):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        visit(EXAMPLE)
        assert colour in find("body").value_of_css_property("background-color")


def source_text_stays_text():
    source = Path(folder) / "<b>odd & name.br"
    source.write_text(f"\ufeff// {MARKUP}\r\nkernel void k(out float y<>) {{ y = 1; }}\r\n")
    visit(source)
    assert texts("#source-1") == [f"// {MARKUP}"]
    assert texts("h1") == [source.name] and not texts("img, b")
    line("source", "kernel void").click()


options = webdriver.ChromeOptions()
for flag in (
    "headless",
    "no-sandbox",
    "window-size=1500,780",
    "host-resolver-rules=MAP * ~NOTFOUND",
):
    options.add_argument(f"--{flag}")
options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
with (
    tempfile.TemporaryDirectory() as folder,
    webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as browser,
):
    counterparts_light_up()
    the_switch_unfuses()
    the_keyboard_is_enough()
    it_follows_light_and_dark()
    source_text_stays_text()
    assert browser.get_log("browser") == []
    if len(sys.argv) > 1:
        visit(EXAMPLE)
        line("source", "level = light / (1.0f + light)").click()
        browser.save_screenshot(sys.argv[1])
