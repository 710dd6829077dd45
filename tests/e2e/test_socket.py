"""The control socket: JSON-RPC 2.0 to the letter, and clients that misbehave."""
import json
import os
import resource
import select
import socket
import stat
import threading

import pytest
from tinyrpc import RPCClient, RPCError
from tinyrpc.protocols.jsonrpc import JSONRPCProtocol
from tinyrpc.transports import ClientTransport

from harness import (FAULTY_PLUGINS, Refused, bowl, external_campaign, mass_campaign,
                     process_campaign, wait_until)


def request(method, **more):
    return json.dumps({"jsonrpc": "2.0", "method": method, **more})


def held(lab, *words):
    """A run whose rig is on, in its third trial."""
    engine, client = lab.serve(process_campaign({"3": "hold"}), *words)
    lab.wait_for_attempt(3)
    return engine, client


def hung_up(client):
    poll = select.poll()
    poll.register(client.socket, select.POLLRDHUP)
    return poll.poll(0)


class Lines(ClientTransport):
    """All that tinyrpc knows of us."""

    def __init__(self, path):
        self.path = path

    def send_message(self, message, expect_reply=True):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(self.path)
            connection.sendall(message.encode() + b"\n")
            connection.shutdown(socket.SHUT_WR)
            return connection.makefile().readline()


def test_tinyrpc_runs_a_whole_campaign(lab):
    engine, ours = lab.serve(external_campaign(budget={"trials": 15}))
    client = RPCClient(JSONRPCProtocol(), Lines(ours("status")["socket"]))
    remote = client.get_proxy()
    while "done" not in (asked := remote.ask()):
        if asked["trial"] == 3:
            remote.tell(trial=3, status="unstable")
        else:
            remote.tell(asked["trial"], bowl(asked["parameters"]))  # by position
        if asked["trial"] == 5:
            with pytest.raises(RPCError, match="there is no trial 99"):
                remote.exclude(99)
            client.call("exclude", [], {"trial": 2}, one_way=True)
            assert remote.status()["excluded"] == 1
    lab.finish(engine)
    assert bowl(lab.json("best")["parameters"]) < 0.5 * bowl({"kp": 2, "kd": 4})
    assert lab.json("status")["trials"] == 15


def test_the_socket_gives_what_the_commands_print(lab):
    _, client = held(lab)
    assert stat.S_IMODE(os.stat(client("status")["socket"]).st_mode) == 0o600
    for method in ["status", "best", "trials"]:
        assert client(method) == lab.json(method)
    assert client("trials", last=2) == lab.json("trials", "--from", 2)
    assert client("signals", trial=1) == lab.json("signals", 1) == {"t": [0], "y": [1]}
    assert client("query", sql="SELECT count(*) AS n FROM trials") == {
        "columns": ["n"], "rows": [[3]]}
    assert client("predict", points=[{"k": 0.3}]) == lab.json("predict", "k=0.3")
    client("backup", file=str(lab.folder / "copy.db"))
    assert lab.sql("SELECT * FROM trials", "copy.db") == lab.sql("SELECT * FROM trials")
    with pytest.raises(Refused, match="a query may only read"):
        client("query", sql="DELETE FROM attempts")


def test_the_cases_of_the_specification(lab):
    _, client = lab.serve(external_campaign())

    def outline(text):
        def one(reply):
            assert reply["jsonrpc"] == "2.0" and len(reply) == 3
            return reply["id"], reply["error"]["code"] if "error" in reply else "result"
        reply = client.exchange(text)
        return [one(item) for item in reply] if isinstance(reply, list) else one(reply)

    for name in [0, -7, 2**64 - 1, 1.5, "", "ü", None]:
        assert outline(request("status", id=name)) == (name, "result")
    for text, expected in [
        (request("foobar", id="1"), ("1", -32601)),
        (request("rpc.discover", id=1), (1, -32601)),
        ('{"jsonrpc": "2.0", "method": "foobar, "params": "bar", "baz]', (None, -32700)),
        ('{"jsonrpc": "2.0", "method": 1, "params": "bar"}', (None, -32600)),
        ('{"method": "status", "id": 4}', (4, -32600)),
        (request("status", id=5, params=None), (5, -32600)),
        (request("status", id=[5]), (None, -32600)),
        (request("status", id=6) + " // a comment", (None, -32700)),
        (request("status", id=7, params=[1]), (7, -32602)),
        (request("status", id=8, params={"verbose": 1}), (8, -32602)),
        (request("exclude", id=9), (9, -32602)),
        (request("best", id=10), (10, -32000)),
        (f'[{request("status", id=1)}, {{"jsonrpc": "2.0", "method"]', (None, -32700)),
        ("[]", (None, -32600)),
        ("[1]", [(None, -32600)]),
        ("[1, 2, []]", [(None, -32600)] * 3),
        (f'[{request("status", id=1)}, {request("status")}, {{"foo": "boo"}}, '
         f'{request("foo.get", id="5")}, {request("trials", id=9)}]',
         [(1, "result"), (None, -32600), ("5", -32601), (9, "result")]),
    ]:
        assert outline(text) == expected, text

    # Notifications are carried out, and not answered even if they fail.
    silent = [request("foobar"), f'[{request("exclude")}, {request("pause")}]', " \r"]
    reply = client.exchange("\n".join([*silent, request("status", id="last")]))
    assert (reply["id"], reply["result"]["state"]) == ("last", "paused")

    client.socket.sendall(request("trials", id=2).encode())
    client.socket.shutdown(socket.SHUT_WR)
    assert client.result() == [] and client.read() is None


def test_bad_messages_get_errors_while_the_rig_runs_and_abort_still_stops_it(lab):
    engine, client = held(lab)
    wide = {"reason": [0] * 100000, "trial": 1}
    for text, code, words in [
        ("[" * 500000, -32700, "nested over 32"),
        ("x" * 30_000_000, -32600, "1 MiB at most"),
        ('{"a": "\\ud800"}', -32700, "surrogate"),
        ('{"cost": NaN}', -32700, "write null"),
        (json.dumps([{}] * 1001), -32600, "1 to 1000"),
        (request("exclude", id=1, params=wide), -32602, "more than 5000 values"),
    ]:
        error = client.exchange(text)["error"]
        assert error["code"] == code and words in error["message"]
    client.socket.sendall(bytes(range(11, 256)) + b"\n")
    assert client.read()["error"]["code"] == -32700

    def flood(noisy):
        with pytest.raises(OSError):
            while noisy.exchange(json.dumps([0] * 300000)):
                pass
            raise ConnectionResetError

    floods = [threading.Thread(target=flood, args=[lab.connect()]) for _ in range(4)]
    for thread in floods:
        thread.start()
    lab.connect().socket.sendall(b'{"half": ')
    assert client("status")["state"] == "running" and lab.rig_is_on()
    client("abort")
    lab.finish(engine, 3)
    for thread in floods:
        thread.join()
    assert not lab.rig_is_on()
    assert lab.sql("SELECT status, reason FROM attempts WHERE trial = 3") == [
        ("interrupted", "the run was stopped")]


def test_a_physical_rig_takes_only_messages_that_are_quick_to_parse(lab):
    _, client = lab.serve(process_campaign({"1": "hold"}, rig={"physical": True}))
    assert "128 KiB at most" in client.exchange(json.dumps([0] * 50000))["error"]["message"]
    assert client("status")["state"] == "running"


def test_a_client_that_never_reads_is_dropped_and_the_rig_goes_on(lab):
    engine, client = held(lab)
    deaf = lab.connect()
    deaf.socket.sendall(("[" + ",".join([request("status", id=1)] * 1000) + "]\n").encode())
    wait_until(lambda: hung_up(deaf), 60)
    assert lab.rig_is_on() and client("status")["state"] == "running"
    lab.release()
    lab.finish(engine)
    assert lab.attempts() == [(n, "completed") for n in range(1, 5)]


def test_clients_past_the_limit_are_turned_away(lab):
    _, client = lab.serve(external_campaign(), preexec_fn=lambda: resource.setrlimit(
        resource.RLIMIT_NOFILE, (64, 64)))
    path = client("status")["socket"]
    extra = [lab.connect(path) for _ in range(80)]
    assert "32 clients are connected already" in extra[-1].read()["error"]["message"]
    assert client("ask")["trial"] == 1


def test_status_and_stop_are_answered_during_a_search_that_never_ends(lab):
    (lab.folder / "hang-always").touch()
    engine, client = lab.serve(mass_campaign(
        plugin_path=[str(FAULTY_PLUGINS)], search={"acquisition": "faulty_rule", "initial": 2}))
    wait_until(lambda: client("status")["trials"] == 2)
    assert client("best")["trial"] in (1, 2)
    client("stop")
    assert "stopped by the command `stop`" in lab.finish(engine, 3).stderr


def test_a_runaway_query_ends_with_its_client(lab):
    engine, client = held(lab)
    path = client("status")["socket"]
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    for other in [lab.connect(path) for _ in range(5)]:
        other.send("query", sql=endless)
        other.close()
    assert len(client("trials")) == 3
    children = f"/proc/{engine.pid}/task/{engine.pid}/children"
    wait_until(lambda: len(open(children).read().split()) == 1)  # the worker


def test_subscribers_hear_of_trials_states_and_live_signals(lab):
    lab.run(mass_campaign(), "--trials", 1)
    lab("pause", "c.json")
    engine, client = lab.serve(mass_campaign(budget={"trials": 3}))
    quiet = lab.connect()
    assert client("subscribe")["state"] == "paused"
    assert quiet("subscribe", topics=["state"])["topics"] == ["state"]
    with pytest.raises(Refused, match="any of: trials, state, signals"):
        quiet("subscribe", topics=["weather"])
    client("resume")
    lab.finish(engine)
    assert client.read() is None and quiet.read() is None

    def of(method):
        return [params for name, params in client.heard if name == method]

    assert [state["state"] for state in of("state")] == ["running", "finished"]
    assert quiet.heard == [("state", state) for state in of("state")]
    assert [trial["status"] for trial in of("trial")[::2]] == ["running"] * 2
    assert of("trial")[1::2] == lab.json("trials")[1:]
    live = [y for part in of("signals") if part["trial"] == 2 for y in part["signals"]["y"]]
    assert live == lab.json("signals", 2)["y"]


def test_signals_arrive_while_the_episode_runs(lab):
    _, client = held(lab)
    client("subscribe", topics=["signals"])
    wait_until(lambda: client("status") and len(client.heard) >= 2)
    first, second = (params for _, params in client.heard[:2])
    assert first["trial"] == 3 and second["first"] == first["first"] + len(first["signals"]["y"])
    assert lab.rig_is_on()


def test_tcp_is_on_the_loopback_and_only_for_those_with_the_token(lab):
    engine, owner = held(lab, "--tcp", 0)
    host, port = owner("status")["tcp"].split(":")
    assert host == "127.0.0.1"
    address = (host, int(port))
    file = lab.folder / "c.db.token"
    token = file.read_text().strip()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600 and len(token) >= 32

    for params in [{}, {"token": ""}, {"token": token[:-1]}, {"token": token * 2}, {"token": 1}]:
        stranger = lab.connect(address)
        with pytest.raises(Refused) as refusal:
            stranger("abort", **params)
        assert refusal.value.code == -32001 and stranger.read() is None
    guesses = [request("status", id=1, params={"token": guess}) for guess in ["wrong", token]]
    assert len(lab.connect(address).exchange(f"[{','.join(guesses)}]")) == 1
    browser = lab.connect(address)
    assert browser.exchange("POST / HTTP/1.1")["error"] and browser.read() is None

    client = lab.connect(address)
    assert client("status", token=token)["state"] == "running"
    assert len(client("trials")) == 3
    for method in ["backup", "import"]:
        with pytest.raises(Refused, match="not over TCP"):
            client(method, file=str(lab.folder / "other"))
    client("abort")
    ran = lab.finish(engine, 3)
    assert token not in ran.stderr and token.encode() not in (lab.folder / "c.db").read_bytes()


def test_tcp_is_off_unless_asked_for_and_a_weak_token_is_refused(lab):
    engine, client = lab.serve(external_campaign())
    # Unlike readlink, realpath bears with a descriptor that is closed meanwhile.
    sockets = {os.path.basename(os.path.realpath(entry))
               for entry in os.scandir(f"/proc/{engine.pid}/fd")}
    assert any(name.startswith("socket:[") for name in sockets)
    assert not any(f"socket:[{line.split()[9]}]" in sockets for line in open("/proc/net/tcp"))
    client("stop")
    lab.finish(engine, 3)

    file = lab.folder / "secret"
    for text, mode, words in [("short", 0o600, "16 to 1024"), ("x" * 20, 0o644, "chmod 600")]:
        file.write_text(text)
        file.chmod(mode)
        assert words in lab("run", "c.json", "--tcp", 0, "--token-file", file, status=2).stderr
    assert "neither a port" in lab("run", "c.json", "--tcp", "70000", status=2).stderr
