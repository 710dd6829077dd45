"""The live page, in Chromium, and its server."""
import contextlib
import http.client
import json

import signal
import socket
import sqlite3

from pathlib import Path
from urllib.parse import urlsplit

import pytest

from harness import alive, mass_campaign, process_campaign, wait_until


def run_with_dashboard(lab, campaign):
    lab.write(campaign)
    engine = lab.start("run", "c.json", "--dashboard")
    line = next(line for line in engine.stderr if "http" in line)
    return engine, line.split()[-1]


def start_dashboard(lab, *words):
    server = lab.start("dashboard", "c.json", *words)
    return server, server.stdout.readline().strip()


def fetch(address, method, path, body=None, **headers):
    url = urlsplit(address)
    connection = http.client.HTTPConnection(url.hostname, url.port, timeout=30)
    headers = {"Authorization": "Bearer " + url.query.removeprefix("token="), **headers}
    connection.request(method, path, body, {name: text for name, text in headers.items() if text})
    reply = connection.getresponse()
    text = reply.read().decode()
    return fetch(address, "POST", "/ticket", text) if reply.status == 202 else (reply.status, text)


def order(address, name, age=0, **params):
    """As from a page whose last news is so many seconds old."""
    clock = json.loads(fetch(address, "POST", "/pulse")[1])["clock"] - age
    return fetch(address, "POST", f"/{name}", json.dumps({"clock": clock, **params}))


def test_a_campaign_is_paused_resumed_and_aborted_from_the_page(lab, browser):
    engine, address = run_with_dashboard(lab, process_campaign({"2": "hold", "3": "hold"}))
    browser.open(address)
    lab.wait_for_attempt(2)

    def live_samples():
        return sum(len(chart["series"].get("running, trial 2", []))
                   for chart in browser.charts("#signals"))

    seen = wait_until(live_samples)
    wait_until(lambda: live_samples() > seen)

    browser.click("#pause")
    browser.wait_for("#state", "pausing")
    lab.release()
    browser.wait_for("#state", "paused")
    assert lab.attempts() == [(1, "completed"), (2, "completed")] and not lab.rig_is_on()
    browser.wait_for("#step-name", "after trial 2 of 2")
    wait_until(lambda: not live_samples())

    (lab.folder / "release").unlink()
    browser.click("#resume")
    lab.wait_for_attempt(3)
    browser.wait_for("#state", "running")
    browser.click("#abort")
    lab.finish(engine, 3)
    assert not lab.rig_is_on() and lab.attempts()[-1] == (3, "interrupted")
    browser.wait_for("#closed", "has closed")
    assert browser.text("#state") == "stopped" and "abort" in browser.text("#facts")
    assert not browser.texts("#abort, #lost")
    assert sorted(lab.files()) == ["c.db", "c.json", "rig.log"]


def test_the_go_ahead_try_exclude_and_stop(lab, browser):
    engine, _ = lab.serve(
        process_campaign({"1": "runaway", "2": "hold"}, safety={"confirm": "after_unstable"}))
    _, address = start_dashboard(lab)
    browser.open(address)
    browser.wait_for("#waiting", "Waiting for a go-ahead")
    assert not browser.find("#run-trial")[0].is_enabled()
    assert "go-ahead" in order(address, "try", parameters={"k": 1})[1]
    assert lab.attempts() == [(1, "unstable")]
    browser.click("#go-ahead")
    lab.wait_for_attempt(2)
    lab("pause", "c.json")
    lab.release()

    browser.wait_for("#headline", "Use the gains of trial 2")
    browser.click("#try input")
    browser.find("#try input")[0].clear()
    browser.find("#try input")[0].send_keys("0.25\n")  # Enter starts nothing
    browser.click("#run-trial")
    browser.wait_for("#step-name", "after trial 3")
    browser.wait_for("#counts", "1 outside the budget")
    assert lab.sql("SELECT k, origin FROM trials WHERE trial > 2") == [(0.25, "manual")]

    wait_until(lambda: browser.texts("#trials td.status")[-1] == "completed")
    browser.find("#reason")[0].send_keys("<b>loose cable")
    browser.script("document.querySelector('#trials tr:last-child td:last-child button').click()")
    browser.wait_for("#trials", "excluded: <b>loose cable")
    assert lab.column("SELECT trial FROM trials WHERE excluded") == [3]

    browser.click("#stop")
    lab.finish(engine, 3)
    browser.wait_for("#state", "stopped")
    assert not browser.texts("#controls, #try, #lost")
    status, text = order(address, "try", parameters={"k": 1})
    assert status == 400 and "not running" in text and len(lab.attempts()) == 3


def test_only_a_fresh_go_ahead_for_this_very_wait_starts_the_rig(lab):
    _, client = lab.serve(process_campaign(safety={"confirm": "always"}))
    _, address = start_dashboard(lab)
    first = wait_until(lambda: client("status").get("wait"))
    assert json.loads(order(address, "resume", go_ahead=False)[1])["resumed"] is False
    assert "too late" in order(address, "resume", age=6, go_ahead=first)[1]
    assert lab.attempts() == []
    assert order(address, "resume", go_ahead=first)[0] == 200
    wait_until(lambda: client("status")["trials"] == 1 and client("status")["state"] == "waiting")
    assert "that wait is over" in order(address, "resume", go_ahead=first)[1]
    assert len(lab.attempts()) == 1


def test_a_double_click_on_pause_does_not_resume(lab, browser):
    _, address = run_with_dashboard(lab, process_campaign({"1": "hold"}))
    browser.open(address)
    wait_until(lambda: browser.texts("#pause") and browser.find("#pause")[0].is_enabled())
    browser.driver.execute_async_script("""
        document.getElementById('pause').click();
        setTimeout(() => arguments[0](document.getElementById('resume').click()), 400);""")
    wait_until(lambda: browser.texts("#resume") and browser.find("#resume")[0].is_enabled())
    assert lab.json("status")["paused"]


def test_slow_calls_keep_no_connection_from_an_abort(lab, browser):
    engine, address = run_with_dashboard(lab, process_campaign({"2": "hold"}))
    browser.open(address)
    lab.wait_for_attempt(2)
    with contextlib.closing(sqlite3.connect(lab.folder / "c.db", isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        browser.wait_for("#trials", "Exclude")
        browser.script("for (let i = 0; i < 9; ++i) document.querySelector('#trials td:last-child "
                       "button').click()")
        browser.click("#abort")
        wait_until(lambda: not lab.rig_is_on())
    lab.finish(engine, 3)


def test_a_lost_connection_is_plain_to_see_and_mends(lab, browser):
    lab.run(mass_campaign())
    server, address = start_dashboard(lab)
    browser.open(address)
    server.send_signal(signal.SIGSTOP)
    browser.wait_for("#lost", "Connection lost")
    assert browser.text("#state") == "unknown"
    lab("run", "c.json", "--trials", 7)
    server.send_signal(signal.SIGCONT)
    browser.wait_for("#step-name", "after trial 7 of 7")
    assert not browser.texts("#lost") and browser.text("#state") == "finished"

    server.kill()
    lab.finish(server, -signal.SIGKILL)
    start_dashboard(lab, "--port", urlsplit(address).port)
    browser.wait_for("#lost", "restarted")


def test_viewing_changes_no_trial(lab, browser):
    campaign = mass_campaign(budget={"trials": 25}, safety={"rest": 0.1})
    lab.run(campaign, "--db", "unseen.db")
    _, address = start_dashboard(lab)
    browser.open(address)
    assert browser.text("#state") == "not started"
    lab("run", "c.json")
    browser.wait_for("#step-name", "after trial 25 of 25")
    assert lab.results() == lab.results("unseen.db")


def test_only_this_machines_own_page_with_the_token_is_served(lab):
    engine, address = run_with_dashboard(lab, process_campaign({"1": "hold"}))
    lab.wait_for_attempt(1)
    url = urlsplit(address)
    listening = [row.split()[1] for row in Path("/proc/net/tcp").read_text().splitlines()
                 if row.split()[3] == "0A"]
    assert [place for place in listening if place.endswith(f":{url.port:04X}")] == [
        f"0100007F:{url.port:04X}"]

    page = "/?" + url.query
    assert fetch(address, "GET", page)[0] == 200
    assert fetch(address, "GET", page, Host="localhost:9")[0] == 200  # as through a tunnel
    for path in ["/", page[:-1], page + "0", "/?token=", "/status"]:
        assert fetch(address, "GET", path)[0] == 401
    assert fetch(address, "GET", "/abort?" + url.query)[0] == 404
    assert fetch(address, "OPTIONS", "/abort")[0] == 405
    for status, headers in [
            (401, {"Authorization": None}), (401, {"Authorization": "Bearer wrong"}),
            (403, {"Host": f"rebound.example:{url.port}"}), (403, {"Host": "localhost.example"}),
            (403, {"Origin": "http://other.example"}), (403, {"Origin": "null"}),
            (403, {"Origin": f"http://127.0.0.1:{url.port - 1}"})]:
        assert fetch(address, "POST", "/abort", "{}", **headers)[0] == status
    for path, body, status in [
            ("/backup", '{"file": "x"}', 404), ("/abort", "[", 400), ("/status", "[" * 9999, 400),
            ("/frame", '{"after": 1, "sections": [[5]]}', 400), ("/episode", '{"trial": 9}', 400)]:
        assert fetch(address, "POST", path, body)[0] == status
    assert fetch(address, "POST", "/status", **{"Content-Length": "9000000"})[0] == 413
    assert lab.rig_is_on()

    idlers = [socket.create_connection((url.hostname, url.port)) for _ in range(200)]
    status, text = fetch(address, "POST", "/abort", "{}", Origin=f"http://{url.netloc}")
    assert (status, json.loads(text)["state"]) == (200, "stopping")
    lab.finish(engine, 3)
    for idler in idlers:
        idler.close()


@pytest.mark.parametrize("victim", ["engine", "dashboard"])
def test_the_dashboard_dies_with_the_run_but_not_the_run_with_it(lab, victim):
    engine, _ = run_with_dashboard(lab, process_campaign({"1": "hold"}))
    lab.wait_for_attempt(1)
    dashboard = int(Path(f"/proc/{engine.pid}/task/{engine.pid}/children").read_text().split()[0])
    if victim == "engine":
        engine.kill()
        wait_until(lambda: not alive(dashboard))
    else:
        lab.shell("sh", "-c", f"kill -KILL {dashboard}")
        lab.release()
        lab.finish(engine)


def test_a_busy_port_is_refused_before_the_rig_moves(lab):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = lab.run(process_campaign(), "--dashboard", "--port", taken.getsockname()[1], status=2)
    assert "cannot listen on port" in ran.stderr and list(lab.files()) == ["c.json"]
