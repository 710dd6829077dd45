"""Chromium, on the page of a report or a dashboard."""
import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

from harness import wait_until

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]

CHARTS = """
const canvases = [...document.querySelectorAll(arguments[0] + ' canvas')];
return canvases.filter(canvas => canvas.offsetParent).map(canvas => {
  const chart = Chart.getChart(canvas);
  const axis = ({type, min, max, options, ticks}) =>
      ({type, min, max, title: options.title.text, ticks: ticks.map(tick => tick.label)});
  const series = chart.data.datasets.filter(s => s.data.length).map(s => [s.label ?? '', s.data]);
  return JSON.stringify(
      {x: axis(chart.scales.x), y: axis(chart.scales.y), series: Object.fromEntries(series)});
});
"""


class Browser:
    HOME = Keys.HOME

    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options)
        self.emulate()

    def emulate(self, width=1280, height=900, scheme="light"):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def open(self, address):
        self.driver.get(address)
        wait_until(lambda: self.find("body.ready"))

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def find(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Of the elements that are on show."""
        return self.script("return [...document.querySelectorAll(arguments[0])]"
                           ".filter(e => e.checkVisibility()).map(e => e.innerText)", selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def wait_for(self, selector, text):
        wait_until(lambda: text in self.text(selector))

    def click(self, selector):
        target, = wait_until(
            lambda: [e for e in self.find(selector)[:1] if e.is_displayed() and e.is_enabled()])
        self.script("arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", target)
        target.click()

    def choose(self, selector, text):
        Select(self.find(selector)[0]).select_by_visible_text(text)

    def charts(self, selector):
        """The axes and the series, by label, of each chart on show there."""
        return [json.loads(chart) for chart in self.script(CHARTS, selector)]

    def wait_for_axis(self, selector, title):
        wait_until(lambda: self.charts(selector)[0]["x"]["title"] == title)

    def errors(self):
        """The console's since the last call, but for calls to a dashboard that has gone."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if not (entry["source"] == "network" and "//127.0.0.1:" in entry["message"])]
