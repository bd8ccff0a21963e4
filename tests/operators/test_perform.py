"""Perform from start to stop, and with a real headless Chromium on its page."""

import json
import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import bpy
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import footfall
from footfall import api
from footfall.operators.perform import live
from footfall.scene.armature import read_armature

PHONE = {"width": 390, "height": 760}


@pytest.fixture
def human(extension):
    return api.add_character("human")


@pytest.fixture
def run(human):
    assert bpy.ops.footfall.perform() == {"FINISHED"}
    return live.running()


def listens(run):
    url = urlsplit(run.link.url)
    with socket.socket() as client:
        return client.connect_ex((url.hostname, url.port)) == 0


def step_on_keys(run, recording):
    for i, touch in enumerate(recording["touches"]):
        run.keys.press(("left", "right")[i % 2], touch["samples"][0][0], "normal")
        run.keys.release(("left", "right")[i % 2], touch["samples"][-1][0])


def pose(armature):
    bpy.context.view_layer.update()
    return np.array([bone.matrix for bone in armature.pose.bones])


def delete_the_character():
    bpy.data.objects.remove(bpy.context.active_object)
    assert live.tick() is None


def disable():
    footfall.unregister()
    footfall.register()


@pytest.mark.parametrize(
    ("ending", "keyed"),
    [
        (lambda: bpy.ops.footfall.stop_performing(), 1),
        (disable, 1),
        (lambda: bpy.ops.wm.read_homefile(use_empty=True), 0),
        (delete_the_character, 0),
    ],
)
def test_the_port_closes_and_the_steps_are_kept(run, hand, ending, keyed):
    step_on_keys(run, hand.recording([("walk", 4)]))
    assert listens(run)
    ending()
    assert not listens(run)
    assert (live.running(), len(bpy.data.actions)) == (None, keyed)


def test_the_network_needs_asking_and_online_access(human, monkeypatch):
    monkeypatch.setattr(live, "network_addresses", lambda: [("127.0.0.2", "stand-in")])
    system = bpy.context.preferences.system
    system.use_online_access = False
    with pytest.raises(RuntimeError, match="Allow Online Access"):
        bpy.ops.footfall.perform(network=True)
    system.use_online_access = True
    with pytest.raises(RuntimeError, match="not this computer's"):
        bpy.ops.footfall.perform(network=True, address="0.0.0.0")
    for network, host in ((False, "127.0.0.1"), (True, "127.0.0.2")):
        bpy.ops.footfall.perform(network=network)
        assert urlsplit((run := live.running()).link.url).hostname == host
        with pytest.raises(RuntimeError, match="running already"):
            bpy.ops.footfall.perform()
        system.use_online_access = not network
        live.tick()
        assert listens(run) != network
        live.stop()


@pytest.mark.parametrize("gait", ["walk", "run", "hop"])
def test_the_preview_keeps_step_and_leaves_no_trace(run, human, hand, gait):
    while len(run.preview.cycles) < 10:
        run.poll()
    before, touches = pose(human), hand.recording([(gait, 12)])["touches"]
    foot = human.pose.bones[read_armature(human).rig.map.leg_roles["L"]["foot"]]
    times_s, heads, heard = np.arange(0, touches[-1]["samples"][-1][0], 1 / 60), [], 0
    for time_s in times_s:
        while touches[heard]["samples"][-1][0] <= time_s:
            run.studio.hear(json.dumps({"take": "a", "from": heard, "touches": [touches[heard]]}))
            heard += 1
        run.poll(1e9 + time_s)
        bpy.context.view_layer.update()
        heads.append(foot.head.copy())
    speeds = np.linalg.norm(np.gradient(heads, times_s, axis=0), axis=1)
    middles_s = [np.mean([row[0] for row in touch["samples"]]) for touch in touches]
    assert np.interp(middles_s[4:-2:2], times_s, speeds).max() < 0.2 * speeds.max()
    assert np.interp(middles_s[1] + 0.3, times_s, np.array(heads)[:, 1]) < -0.05
    run.studio.discard()
    run.poll()
    assert np.array_equal(pose(human), before)
    assert not bpy.data.actions


def test_a_take_uses_the_panel_and_is_saved_and_imported(scene, run, human, hand, slope, tmp_path):
    scene.frame_end, human.footfall.ground_object, human.footfall.gait = 20, slope, "run"
    step_on_keys(run, hand.recording([("walk", 6)]))
    bpy.ops.footfall.stop_performing()
    scene.frame_set(scene.frame_end)
    performed = pose(human)
    assert human.pose.bones[0].head.z > 0.2

    bpy.ops.footfall.save_recording(filepath=str(tmp_path / "take"))
    for options, same in (({"ground": "Slope"}, True), ({}, False)):
        bpy.ops.footfall.finger_walk(filepath=str(tmp_path / "take.json"), **options)
        assert np.allclose(pose(human), performed, atol=1e-4) == same


def test_a_take_that_cannot_be_keyed_can_still_be_saved(run, human, hand, slope, tmp_path):
    slope.location.x, human.footfall.ground_object = 500, slope
    step_on_keys(run, hand.recording([("walk", 4)]))
    run.studio.finish()
    live.tick()
    assert "no ground" in run.failure
    assert listens(run)
    bpy.ops.footfall.save_recording(filepath=str(tmp_path / "take.json"))
    assert api.finger_walk(human, tmp_path / "take.json").gaits == ("walk",) * 4


class Glass:
    """The page in a phone. Events carry their own times, so a slow machine changes nothing."""

    def __init__(self, page):
        self.page, self.session = page, page.context.new_cdp_session(page)
        self.free_s = 0.0

    def walk(self, recording, radius=None):
        """From the bottom of the pad, and back there when it is used up."""
        box, events = self.page.locator("#pad").bounding_box(), []
        for finger, touch in enumerate(recording["touches"]):
            rows = [*touch["samples"][:-1:3], touch["samples"][-1]]
            rise = 480 * ((-rows[0][2] - 60) // 480)
            kinds = ["touchStart", *["touchMove"] * (len(rows) - 2), "touchEnd"]
            for kind, (time_s, x, y, size) in zip(kinds, rows, strict=True):
                size = size if radius is None else radius
                point = {"id": finger % 8, "x": x, "y": box["y"] + box["height"] + 70 + y + rise}
                events.append((time_s, kind, point | {"radiusX": size, "radiusY": size}))
        start_s = max(time.time(), self.free_s)
        for time_s, kind, point in sorted(events, key=lambda event: event[0]):
            self.free_s = start_s + time_s
            event = {"type": kind, "touchPoints": [point], "timestamp": self.free_s}
            self.session.send("Input.dispatchTouchEvent", event)

    def says(self, text, part="#message"):
        expect(self.page.locator(part)).to_contain_text(text, timeout=30_000)

    def tap(self, label):
        self.page.get_by_role("button", name=label).click()


@pytest.fixture
def browse(run):
    """Run a visit in a thread of its own, while this one is Blender's timer."""
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")

    def visited(visit):
        with sync_playwright() as playwright:
            browser, faults = playwright.chromium.launch(executable_path=program), []
            page = browser.new_page(viewport=PHONE, has_touch=True, is_mobile=True)
            page.on("pageerror", lambda error: faults.append(error))
            page.goto(run.link.url)
            visit(Glass(page))
            browser.close()
            assert not faults

    def browse(visit):
        with ThreadPoolExecutor(1) as thread:
            visiting = thread.submit(visited, visit)
            while not visiting.done():
                time.sleep(live.tick() or 0.01)
        visiting.result()

    return browse


def test_fingers_on_the_page_walk_run_hop_and_limp(scene, run, human, hand, soles, browse):
    scene.render.fps = 60

    def visit(glass):
        for gait in hand.MANNERS:
            glass.walk(hand.recording([(gait, 10)]))
            glass.says("10 steps")
            name = gait.replace("_", " ").capitalize()
            expect(glass.page.locator("#gait")).to_have_text(name)
            glass.tap("Send")
            glass.says("Keyed 10 steps")

    browse(visit)
    seen = {}
    for gait, result in zip(hand.MANNERS, run.keyed, strict=True):
        assert set(result.gaits) == {gait}
        human.animation_data.action = result.action
        seen[gait] = soles.measure(human, 2, frames=result.frames)
        assert seen[gait].slide <= 0.5
    walk, running, hop, limp = (seen[gait] for gait in ("walk", "run", "hop", "limp"))
    assert (walk.flight, walk.phase["R"]) == pytest.approx((0, 0.5), abs=0.05)
    assert (running.flight > 0.2, running.speed_m_s > 2 * walk.speed_m_s) == (True, True)
    assert (hop.flight > 0.3, abs((hop.phase["R"] + 0.5) % 1 - 0.5) < 0.08) == (True, True)
    assert limp.duty["L"] < 0.6 * limp.duty["R"]


def test_the_page_copes_and_keeps_its_steps(run, human, hand, browse, tmp_path):
    def held(start_s, x, radius):
        return {"samples": [[start_s + t, x, -200, radius] for t in (0, 0.5)]}

    def visit(glass):
        glass.walk({"touches": [held(0, 100, 60)]})
        glass.says("too large for a fingertip")
        glass.walk({"touches": [held(0.01 * i, 100 + 60 * i, 10) for i in range(3)]})
        glass.says("third finger")
        glass.tap("Redo")
        glass.walk(hand.recording([("walk", 4)]), radius=0.5)
        glass.says("no contact size")
        glass.says("Walk", "#gait")
        glass.page.context.set_offline(True)
        glass.walk(hand.recording([("walk", 4)]))
        glass.says("No link to Blender")
        with glass.page.expect_download() as download:
            glass.tap("Download")
        download.value.save_as(tmp_path / "take.json")
        glass.page.context.set_offline(False)
        glass.says("8 steps")

    browse(visit)
    bpy.ops.footfall.stop_performing()
    assert [result.gaits for result in run.keyed] == [("walk",) * 8]
    assert api.finger_walk(human, tmp_path / "take.json").gaits == ("walk",) * 8


def test_a_calibration_is_remembered_by_the_browser(run, hand, browse):
    def visit(glass):
        glass.tap("Calibrate")
        for gait, radius in (("walk", 30), ("tiptoe", 15), ("happy_walk", 34)):
            glass.says("5 to go")
            glass.walk(hand.recording([(gait, 5)]), radius)
        glass.says("Calibrated")
        glass.page.reload()
        glass.walk(hand.recording([("walk", 4)]), radius=16)
        glass.says("Tiptoe", "#gait")

    browse(visit)
    assert run.studio.take.calibration.light_px == pytest.approx(21.2, abs=0.1)
