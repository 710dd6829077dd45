"""The installed tree, moved elsewhere, and the plugins that are built against it."""
import json
import re
import subprocess
import threading
import time

import pytest

from harness import BUILD, ROOT, Lab, mass_campaign, wait_until


def shell(*command, **options):
    ran = subprocess.run(command, text=True, capture_output=True, **options)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def commands():
    return re.findall(r"^  (\w+)", shell(BUILD / "gaintune", "--help"), re.M)


@pytest.fixture
def prefix(tmp_path):
    shell("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    return (tmp_path / "first").rename(tmp_path / "it's moved")


@pytest.fixture
def lab(tmp_path, prefix):
    (tmp_path / "lab").mkdir()
    made = Lab(tmp_path / "lab", prefix / "bin/gaintune")
    yield made
    made.close()


def build(lab, project, **compilers):
    """By the steps that `init` prints."""
    steps = lab("init", project).stdout.split("Next:")[1]
    return lab.shell("sh", "-ec", steps, **compilers)


def test_the_plant_project_builds_and_its_test_can_fail(lab):
    assert "100% tests passed" in build(lab, "plugin")
    best = lab.json("best", file="plugin/oven.json")
    assert best["gain"]["percent"]["mean"] > 20
    source = lab.folder / "plugin/oven.cpp"
    source.write_text(source.read_text().replace("/ 20;", "/ 22;"))
    lab.shell("cmake", "--build", "plugin/build")
    ran = subprocess.run(["ctest"], cwd=lab.folder / "plugin/build", capture_output=True, text=True)
    assert ran.returncode != 0 and "step (Failed)" in ran.stdout


def test_a_kernel_an_acquisition_and_a_driver_built_by_clang(lab, prefix):
    assert "a lower confidence bound" in build(lab, "plugins", CC="clang", CXX="clang++")
    assert "clang" in shell("readelf", "-p.comment", lab.folder / "plugins/build/cauchy.so")
    assert "clang" not in shell("readelf", "-p.comment", prefix / "bin/gaintune")
    assert "libstdc++" not in shell("readelf", "-d", lab.folder / "plugins/build/bound.so")

    lab.run(mass_campaign(budget={"trials": 25}), "--db", "usual.db")
    lab.run(mass_campaign(budget={"trials": 25}, plugin_path="plugins/build",
                          search={"kernel": "cauchy", "acquisition": "bound"}))
    assert set(lab.column("SELECT origin FROM trials WHERE trial > 8")) == {"search"}
    lowest = "SELECT min(cost) FROM trials"
    assert lab.column(lowest)[0] < 1.15 * lab.column(lowest, "usual.db")[0]

    device = lab.folder / "device"
    device.mkdir()
    (device / "y").write_text("1")
    lab.write({"parameters": {"kp": {"min": 0, "max": 4, "start": 3}}, "episode": {"duration": 0.1},
               "rig": {"driver": "files", "folder": "device"}, "plugin_path": "plugins/build",
               "cost": "kp*mean(y)", "limits": {"y": {"max": 5}}}, "d.json")
    assert lab.json("try", "kp=2", file="d.json")["cost"] == 2

    def run_away():
        wait_until(lambda: (device / "enable").read_text() == "1\n")
        time.sleep(0.05)
        (device / "next").write_text("9")
        (device / "next").rename(device / "y")

    threading.Thread(target=run_away).start()
    trial = lab.json("try", "--db", "e.db", "--set", "episode.duration=20", file="d.json")
    assert (trial["status"], trial["stop"]) == ("unstable", "confirmed")
    assert [(device / name).read_text() for name in ("enable", "kp")] == ["0\n", "3\n"]


def test_the_tree_needs_nothing_from_the_checkout(lab, prefix):
    assert not [path for path in prefix.rglob("*") if path.is_symlink()]
    assert all(entry["file"].startswith(str(prefix))
               for entry in json.loads(lab("plugins", "--json").stdout))
    lab("init", "pd")
    lab("run", "pd.json", "--trials", 3)
    lab("report", "pd.json")
    assert (prefix / "share/gaintune/campaign.schema.json").read_text() == lab("schema").stdout
    assert (prefix / "share/doc/gaintune/docs/safety.md").exists()


def test_the_manual_page_and_the_completion_know_every_command(lab, prefix):
    ran = subprocess.run(["man", "--warnings", "-l", prefix / "share/man/man1/gaintune.1.gz"],
                         capture_output=True, text=True,
                         env={"PATH": "/usr/bin", "LANG": "C.UTF-8"})
    assert ran.stderr == "" and "-o, --output PAGE" in ran.stdout
    assert all(re.search(rf"^   {command}\b", ran.stdout, re.M) for command in commands())

    def offers(*words):
        script = ('source "$1"; shift; COMP_WORDS=(gaintune "$@"); COMP_CWORD=$#; _gaintune; '
                  'echo "${COMPREPLY[@]}"')
        file = prefix / "share/bash-completion/completions/gaintune"
        return lab.shell("bash", "-c", script, "bash", file, *words).split()

    assert offers("")[:-2] == commands()
    assert offers("run", "c.json", "--da") == ["--dashboard"]
    assert offers("init", "odrive") == ["odrive-ascii", "odrive-can"]
    assert offers("run", "") == []


def test_the_debian_package_names_the_libraries_that_it_needs(tmp_path):
    shell("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path,
          "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=gzip")
    package, = tmp_path.glob("*.deb")
    needed = {entry.split()[0] for entry in shell("dpkg-deb", "-f", package, "Depends").split(",")}
    assert {"libc6", "libsqlite3-0", "libstdc++6"} <= needed
    assert not [name for name in needed if re.search("python|node|chart|-dev", name)]
    assert "./usr/bin/gaintune" in shell("dpkg-deb", "-c", package)


def test_the_service_runs_a_campaign_as_the_unit_says(lab):
    text = (ROOT / "packaging/gaintune@.service").read_text()
    unit = dict(re.findall(r"^(\w+)=(.*)", text, re.M))
    lab.write(mass_campaign(safety={"rest": 0.1}, budget={"trials": 1000}), "rig.json")
    program, *words = unit["ExecStart"].replace("%i", "rig").split()
    engine = lab.start(*words)
    wait_until(lambda: lab.json("status", file="rig.json")["trials"] > 0)
    engine.terminate()
    lab.finish(engine, int(unit["SuccessExitStatus"]))
    assert program == lab.program.name
