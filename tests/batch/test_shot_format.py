"""Shot files as people save them, and as they get them wrong."""

import random
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from footfall.batch.shots import keys
from footfall.batch.shots.reading import read_shot
from footfall.errors import FootfallError
from footfall.scene import toml_text

EXAMPLES = Path(__file__).parents[2] / "examples"
TEXT = """version = 1
fps = 24
frames = [1, 96]
scene = "sets/the café.blend"  # optional

[[character]]
file = "rigs/fox.glb"
gait = { 1 = "walk", 48 = "rotary_gallop" }
speed = 3.0
path = [[0, 0], [0, -8], [4, -14]]
phase_offsets = { LF = 0.25 }

[render]
engine = "workbench"
size = [640, 360]
output = "new out/trot_####.png"
"""
SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "upper case": lambda text: text.upper().replace("NEW OUT/TROT", "new out/trot").encode(),
    "backslashes": lambda text: text.replace("/", "\\").encode(),
    "doubled backslashes": lambda text: text.replace("/", "\\\\").encode(),
    "literal strings": lambda text: text.replace("/", "\\").replace('"', "'").encode(),
    "escaped accent": lambda text: text.replace("/", "\\").replace("é", "\\u00e9").encode(),
    "decomposed accent": lambda text: unicodedata.normalize("NFD", text).encode(),
    "hyphens": lambda text: text.replace("rotary_", "Rotary ").replace("phase_", "phase-").encode(),
    "whole numbers": lambda text: text.replace("3.0", "3").replace("= 24", "= 24.0").encode(),
    "one table": lambda text: text.replace("[[character]]", "[character]").encode(),
}


@pytest.fixture
def read(tmp_path):
    for name in ("sets/the café.blend", "rigs/fox.glb"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()

    def read(content):
        path = tmp_path / "my shot.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_shot(path)

    return read


def test_version_1_reads_whole(read, tmp_path):
    shot = read(TEXT)
    assert (shot.fps, shot.frames, shot.scene) == (24, (1, 96), tmp_path / "sets/the café.blend")
    assert shot.characters[0].motion == {
        "gait": {1: "walk", 48: "rotary_gallop"},
        "speed": 3,
        "path": [[0, 0], [0, -8], [4, -14]],
        "phase_offsets": {"LF": 0.25},
    }
    assert shot.render == {"engine": "workbench", "size": [640, 360]}
    assert shot.outputs.still(7) == tmp_path / "new out/trot_0007.png"
    assert shot.outputs.baked == tmp_path / "new out/my shot_baked.blend"


@pytest.mark.parametrize("how", SAVED_AS)
def test_it_reads_the_same_however_it_was_saved(read, how):
    assert read(SAVED_AS[how](TEXT)) == read(TEXT)


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("speed", "sped", "character 1: There is no key 'sped'. Did you mean 'speed'?"),
        ("[render]", "[rendr]", "Did you mean 'render'?"),
        ("speed = 3.0", 'engine = "eevee"', "Put it under [render]"),
        ("speed = 3.0", "fps = 30", "Put it at the top"),
        ("speed = 3.0", "speed = 3\nSpeed = 4", "'Speed' is given twice"),
        ("3.0", '"3.0"', "speed must be a number from 0 to 1000, not '3.0'. Leave out the quotes"),
        ("3.0", "nan", "speed must be a number"),
        ("3.0", "true", "speed must be a number"),
        ("3.0", "3,5", "The line is: speed = 3,5"),
        ("3.0", "{ 1.5 = 3 }", "decimal point in quotes"),
        ('"walk"', '"wlak"', "gait at frame 1 cannot be 'wlak'. Did you mean 'walk'?"),
        ("[0, -8]", "[0]", "Item 2 of path must be like [4, -12]"),
        ("[640, 360]", '"640x360"', "render: size must be like [640, 360]"),
        ("fox.glb", "fix.glb", "character 1: file: There is no 'fix.glb'"),
        ("sets/", "set/", "Did you mean 'sets'?"),
        ("sets/", "C:\\sets\\", "relative to the shot file"),
        (".png", ".jpg", "render: output: 'new out/trot_####.jpg' must end in .png or .exr or"),
        ("version = 1", "version = 2\nnew_key = 1", "format version 2"),
        ("version = 1", "", "version = 1"),
        ("[1, 96]", "[96, 1]", "frames: The frame range 96 to 1 is reversed"),
        ("[1, 96]", "[1, 100001]", "over the limit of 100,000 frames"),
        ("speed = 3.0", "count = 1001", "count must be a whole number from 1 to 1,000"),
        ("speed = 3.0", "count = 1000\nframes = [1, 9000]", "over the limit of 300,000 poses"),
        ("speed = 3.0", "width_m = 4", "width_m needs a count"),
        ("speed = 3.0", 'species = "lion"', "has species and file. Keep one"),
        ("speed = 3.0", "generate = false", "gait would do nothing"),
        ("speed = 3.0", f'name = "{"x" * 1001}"', "name is over the limit of 1,000 letters"),
        ("speed = 3.0", "clean.denoize = 1", "character 1: clean: There is no key 'denoize'"),
        ("[render]", '[[character]]\nspecies = "lion"\n' * 1000 + "[render]", "1,001 characters"),
        ("# optional", "#" * 1_000_000, "over the limit of 1 MB"),
    ],
    ids=lambda text: text[:24],
)
def test_a_mistake_is_refused_with_its_key_and_a_way_out(read, old, new, told):
    with pytest.raises(FootfallError) as refusal:
        read(TEXT.replace(old, new))
    assert told in str(refusal.value)


def test_any_value_under_any_key_is_read_or_refused(read):
    values = ["1", "-1e400", "9" * 400, '"x"', '""', "true", "[]", "[1, 2]", "[[1], {}]", "{}"]
    values += ["{ 1 = [] }", "{ a.b = 1 }", "1979-05-27", '"a\\u0000.png"', f'"{"x" * 300}.blend"']
    places = [("", keys.TOP), ('[[character]]\nspecies = "lion"', keys.CHARACTER)]
    refused = 0
    for header, known in [*places, ('[[character]]\nspecies = "lion"\n[render]', keys.RENDER)]:
        for key in known:
            for value in values:
                try:
                    read(f"version = 1\n{header}\n{key} = {value}")
                except FootfallError as refusal:
                    refused += 1
                    assert len(str(refusal)) < 900
    assert refused > 700


def test_any_name_is_written_and_read_back_as_it_was():
    rng = random.Random(1)
    for _ in range(200):
        name = "".join(rng.choices("a\"'\\/#{}$;\n\x7f é🦁", k=8))
        table = {"name": name, "keys": {"-1.5": [name, 1e-7]}}
        assert toml_text.parse(toml_text.lines(table)) == table


def test_a_shot_reaches_every_keyword_of_the_api():
    import inspect

    from footfall import api

    for function, known in ((api.generate_gait, keys.MOTION), (api.generate_herd, keys.HERD)):
        assert set(inspect.signature(function).parameters) - {"armature", "motion"} <= set(known)
    assert set(inspect.signature(api.clean_curves).parameters) - {"obj", "curves"} == set(
        keys.CLEAN
    )


def test_the_examples_read():
    shots = list(map(read_shot, EXAMPLES.glob("*.toml")))
    assert len({shot.outputs.stills for shot in shots}) == len(shots) >= 4


def test_a_refusal_names_the_file_and_loads_no_blender(shot):
    code = (
        "import sys; from footfall.batch.cli import main;"
        "print(main(['render', sys.argv[1]]), 'bpy' in sys.modules)"
    )
    path = shot(character='species = "loin"')
    done = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True)
    assert done.stdout.split() == ["2", "False"]
    assert f"{path}: character 1: species cannot be 'loin'. Did you mean 'lion'?" in done.stderr
    assert not (path.parent / "out").exists()
