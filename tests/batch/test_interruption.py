"""Runs that are killed, children that die or hang, and a real Dask cluster on loopback."""

import json
import os
import random
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from footfall.batch.jobs import ledger
from footfall.errors import FootfallError

FRAMES = 24
TOP = f"frames = [1, {FRAMES}]"


def stills(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.png")}


def identities(folder):
    return {
        path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.glob("*.png")
    }


def children(process):
    return psutil.Process(process.pid).children()


def has_ended(child):
    with suppress(psutil.NoSuchProcess):
        return child.status() == psutil.STATUS_ZOMBIE
    return True


def summary(process):
    return json.loads(process.communicate(timeout=300)[0])["shots"]


@pytest.fixture
def unbroken(shot, render, tmp_path):
    """The frames of a local run that nothing disturbs, and how long it took."""
    status, (report,), _ = render(shot("whole/shot", TOP))
    assert status == 0 and len(set(stills(tmp_path / "whole/out").values())) == FRAMES
    return stills(tmp_path / "whole/out"), report["seconds"]


def test_killed_at_random_moments_it_ends_as_an_unbroken_run(unbroken, shot, start, render, until):
    (wanted, seconds), path, rng = unbroken, shot(top=TOP), random.Random(7)
    out, finished = path.parent / "out", {}
    for attempt in range(5):
        process = start("footfall", "render", path, "--jobs", 1 + attempt % 2)
        if attempt < 2:  # while it bakes
            time.sleep(rng.uniform(0.1, 0.5) * seconds)
        else:
            goal = min(len(finished) + rng.randint(1, 3), FRAMES)
            until(lambda goal=goal: len(identities(out)) >= goal)
            time.sleep(rng.uniform(0, 0.03))
        orphans = children(process)
        process.kill()
        until(lambda orphans=orphans: all(map(has_ended, orphans)))
        assert stills(out).items() <= wanted.items()
        assert finished.items() <= identities(out).items()
        finished = identities(out)

    status, (report,), _ = render(path)
    assert (status, report["kept"], report["rendered"]) == (
        0,
        len(finished),
        FRAMES - len(finished),
    )
    assert stills(out) == wanted and finished.items() <= identities(out).items()
    assert not list(out.rglob("*.partial*"))


@pytest.mark.parametrize("step", range(2))
def test_a_receipt_is_true_whichever_rename_is_the_last(tmp_path, monkeypatch, step):
    output, source, replace, renames = tmp_path / "a.png", tmp_path / "source", Path.replace, []
    source.write_text("old")
    ledger.publish_copy(source, output, "old inputs", force=False)

    def dying(self, target):
        renames.append(target)
        if len(renames) > step:
            raise KeyboardInterrupt
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", dying)
    source.write_text("newer")
    with pytest.raises(KeyboardInterrupt):
        ledger.publish_copy(source, output, "new inputs", force=False)
    assert output.read_text() == "old" and ledger.is_current(output, "old inputs")


def test_what_a_newer_footfall_wrote_is_left_alone(tmp_path):
    ledger.publish_copy(Path(__file__), tmp_path / "a.exr", "inputs", force=False)
    receipt = tmp_path / ".footfall/a.exr.json"
    receipt.write_text(json.dumps(json.loads(receipt.read_text()) | {"version": 2}))
    with pytest.raises(FootfallError, match="--force"):
        ledger.require_ours([tmp_path / "a.exr"], force=False)


def test_a_child_that_dies_and_one_that_hangs_are_retried(unbroken, shot, start, until):
    path = shot(top=TOP)
    process = start("footfall", "render", path, "--json", "--timeout", max(10, unbroken[1]))
    for count, blow in ((2, signal.SIGKILL), (10, signal.SIGSTOP)):
        until(lambda count=count: len(identities(path.parent / "out")) >= count)
        until(lambda: children(process))[0].send_signal(blow)
    (report,) = summary(process)
    assert process.returncode == 0 and stills(path.parent / "out") == unbroken[0]
    assert "SIGKILL" in report["retries"][0] and "no progress" in report["retries"][1]


def test_a_child_that_always_dies_is_reported_and_the_next_shot_goes_on(shot, start, until):
    process = start("footfall", "render", shot("doomed"), shot("next"), "--json", "--retries", 1)
    killed = []
    while len(killed) < 2:
        killed.extend(until(lambda: set(children(process)) - set(killed)))
        killed[-1].kill()
    doomed, following = summary(process)
    assert process.returncode == 1 and (doomed["status"], following["status"]) == ("failed", "done")
    assert "SIGKILL" in doomed["error"] and len(doomed["retries"]) == 1


def test_ctrl_c_stops_the_children_and_still_gives_the_summary(shot, start, until, tmp_path):
    process = start("footfall", "render", shot(top="frames = [1, 500]"), "--json")
    until(lambda: identities(tmp_path / "out"))
    running = children(process)
    process.send_signal(signal.SIGINT)
    assert summary(process)[0]["status"] == "unfinished" and process.returncode == 130
    assert all(map(has_ended, running)) and not list(tmp_path.glob("footfall-*"))


@pytest.fixture
def cluster(start, until, tmp_path):
    """A scheduler's address, and its two workers."""
    file, local = tmp_path / "scheduler.json", ("--host", "127.0.0.1", "--no-dashboard")
    start(
        "dask",
        "scheduler",
        *local,
        "--port",
        0,
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        file,
    )
    until(lambda: file.exists() and file.read_text().endswith("}"))
    address = json.loads(file.read_text())["address"]
    options = (*local, "--nthreads", 1, "--no-nanny", "--dashboard-address", "127.0.0.1:0")
    return address, [start("dask", "worker", address, *options) for _ in range(2)]


def test_a_cluster_renders_the_same_pixels_though_a_worker_is_killed(
    unbroken, cluster, shot, start, until
):
    (address, workers), path = cluster, shot(top=TOP)
    out = path.parent / "out"
    process = start("footfall", "render", path, "--scheduler", address, "--json")
    until(lambda: identities(out) and all(map(children, workers)))
    finished = identities(out)
    workers[0].kill()
    (report,) = summary(process)
    assert (process.returncode, report["rendered"]) == (0, FRAMES) and len(finished) < FRAMES
    assert stills(out) == unbroken[0] and finished.items() <= identities(out).items()
    assert not list(out.rglob("*.partial*"))
    assert "/bpy/" not in Path(f"/proc/{workers[1].pid}/maps").read_text()

    workers[1].kill()
    (out / "shot_0001.png").unlink()
    process = start("footfall", "render", path, "--scheduler", address, "--json", "--timeout", 1)
    assert summary(process)[0]["status"] == "unfinished" and process.returncode == 1


def test_a_cluster_cleans_files_as_one_machine_does(cluster, run, tmp_path):
    for name, gait in (("a", "walk"), ("b", "run")):
        assert run(f"generate human --gait {gait} --frames 1 20 -o {name}.bvh")[0] == 0
    (tmp_path / "c.bvh").write_text("HIERARCHY")
    line = "clean *.bvh --effort quick --output-dir done --format bvh --json"
    status, out, err = run(line, "--scheduler", cluster[0])
    assert status == 2 and "c.bvh" in err
    assert [file["status"] for file in json.loads(out)["files"]] == ["done", "done", "refused"]
    assert run("clean b.bvh --effort quick -o alone.bvh")[0] == 0
    assert (tmp_path / "done/b.bvh").read_text() == (tmp_path / "alone.bvh").read_text()
    assert sorted(os.listdir(tmp_path / "done")) == [".footfall", "a.bvh", "b.bvh"]  # noqa: PTH208

    (tmp_path / "alone.bvh").replace(tmp_path / "c.bvh")
    status, out, _ = run(line, "--jobs", 2)
    statuses = [file["status"] for file in json.loads(out)["files"]]
    assert (status, statuses) == (0, ["current", "current", "done"])


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("clean a.bvh b.bvh -o c.blend", "--output-dir"),
        ("clean a.bvh --output-dir . --format bvh", "is an input"),
        ("render shot.toml --jobs 2 --scheduler x", "not allowed with"),
        ("render shot.toml --jobs 0", "whole number from 1"),
        ("render shot.toml --scheduler=", "no Dask scheduler"),
    ],
)
def test_a_batch_that_cannot_run_is_refused(run, shot, line, told):
    shot()
    status, _, err = run(line)
    assert status == 2 and told in err
