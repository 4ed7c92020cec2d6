"""Headless Chromium and Firefox. Every test also fails on a script's error or a network request."""

import base64
import csv
import io
import os
import re
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

CHROMIUM_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",  # a proxy would look up the names that the next line refuses
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-prefers-reduced-motion",
)
FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "ui.prefersReducedMotion": 1,
}
CATCH_DOWNLOAD = """
const [button, done] = arguments;
HTMLAnchorElement.prototype.click = () => {};
URL.createObjectURL = (blob) => {
  const reader = new FileReader();
  reader.onload = () => done(reader.result.split(",")[1]);
  reader.readAsDataURL(blob);
  return "";
};
button.click();
"""


def program(*names):
    """Given the paths, Selenium downloads nothing."""
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"These tests need {names[0]} on PATH: see docs/architecture.md."
    return path


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = program("chromium"), True
    for flag in CHROMIUM_FLAGS + ("--no-sandbox",) * (os.geteuid() == 0):
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program("firefox-esr", "firefox"), True
    options.add_argument("--headless")
    for name, value in FIREFOX_SETTINGS.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


class Page:
    def __init__(self, driver):
        self.driver, self.run = driver, driver.execute_script

    def open(self, path, address="", width=1300):
        viewport = {"width": width, "height": 800}
        self.driver.get("about:blank")
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport=viewport
        )
        self.driver.get(path.as_uri() + address)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Of those that are shown."""
        shown = "[...document.querySelectorAll(arguments[0])].filter((each) => each.checkVisibility())"
        return self.run(f"return {shown}.map((each) => each.textContent)", selector)

    def text(self, selector):
        return " ".join(self.texts(selector))

    def top(self, selector):
        """In pixels below the window's top."""
        return self.run("return arguments[0].getBoundingClientRect().top", self.find(selector))

    def has_focus(self, selector):
        return self.run("return document.activeElement.matches(arguments[0])", selector)

    def click(self, selector):
        self.run("arguments[0].scrollIntoView({block: 'center'})", self.find(selector))
        self.find(selector).click()
        self.settle()

    def press(self, *keys):
        for key in keys:
            webdriver.ActionChains(self.driver, duration=0).send_keys(key).perform()
            self.settle()

    def fill(self, selector, value):
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        self.run(script, self.find(selector), value)

    def search(self, query):
        self.fill("#search", query)
        self.until(lambda: self.find('#outline[aria-busy="false"]'))

    def choose(self, selector, text):
        Select(self.find(selector)).select_by_visible_text(text)
        self.settle()

    def topics(self, selector):
        """Lists the topics that these links lead to."""
        links = self.run("return [...document.querySelectorAll(arguments[0])].map((a) => a.hash)", selector)
        return [int(re.match(r"#topic-(\d+)", link)[1]) for link in links]

    def saved(self, selector):
        """Presses a button, and gives the bytes that the browser would have saved."""
        return base64.b64decode(self.driver.execute_async_script(CATCH_DOWNLOAD, self.find(selector)))

    def table(self, selector):
        return list(
            csv.DictReader(io.StringIO(self.saved(f"{selector} button:last-child").decode("utf-8-sig")))
        )

    def until(self, condition):
        WebDriverWait(self.driver, 60, 0.02).until(lambda _: condition())

    def reload(self):
        self.driver.refresh()
        self.settle()

    def back(self):
        self.driver.back()
        self.settle()

    def go(self, topic):
        self.run("location.hash = arguments[0]", f"topic-{topic}")
        self.settle()

    def settle(self):
        """A change of address is handled in a later task."""
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(arguments[0])))"
        )


@pytest.fixture(scope="session", params=[chromium, firefox])
def browser(request):
    with request.param() as driver:
        yield driver


@pytest.fixture
def page(browser):
    faults = []
    handler = browser.script.add_javascript_error_handler(faults.append)
    yield Page(browser)
    assert (
        browser.execute_script("localStorage.clear(); return performance.getEntriesByType('resource')") == []
    )
    browser.script.remove_javascript_error_handler(handler)
    assert faults == []


@pytest.fixture(scope="session")
def report(noc, tmp_path_factory):
    def write(model, *options):
        path = tmp_path_factory.mktemp("report") / "report.html"
        noc("report", model, "-o", path, *options)
        return path

    return write


@pytest.fixture(scope="session")
def ids(noc, shop_run):
    """The topic of each of the shop's subjects."""
    topics = noc("topics", shop_run, "--json", "--top", 30)["topics"][1:]
    return {
        subject: next(topic["id"] for topic in topics if word in [each["text"] for each in topic["words"]])
        for subject, word in {"phone": "charger", "kitchen": "kettle", "book": "novel"}.items()
    }


@pytest.fixture(scope="session")
def whole(report, shop_run, shop_corpus):
    return report(shop_run, "--corpus", shop_corpus, "--full-text", "--by", "rating")
