"""Scripts as people type them, and as they get them wrong."""

import random
import unicodedata
from dataclasses import replace

import numpy as np
import pytest

from footfall.cpg.gaits import gait_names
from footfall.errors import FootfallError
from footfall.tasks.commands import Arrival, Command, Relation
from footfall.tasks.language.script import read_script, require_script
from footfall.tasks.language.wording import worded
from footfall.tasks.world import Part, Thing, World

PARTS = {"BOTTLE": ["NECK"], "Peg": ["Shaft", "Top"], "Board.001": ["Hole", "Rim"], "Jar": ["Rim"]}
NAMES = ["GLASS", "BAR", "TABLE", "CHAIR", "Car", "Café Table", "Cube", "Cube.001", "wine_rack"]
NAMES += ["Cup", "Cup #2", "Glass on Stand", "The Inn", "Tom's Hat", "Mug", "MUG", '5" Nail (old)']


def world_of(names):
    mesh = np.eye(3), np.array([[0, 1, 2]])
    return World(
        {n: Thing(n, *mesh, parts=dict.fromkeys(PARTS.get(n, ()), Part(*mesh))) for n in names}
    )


WORLD = world_of([*NAMES, *PARTS])


def read(text, world=WORLD, kind="biped"):
    return read_script(text, world, gait_names(kind))


def does(verb, target=None, **fields):
    return Command(1, verb, target, **fields)


CAR = Arrival("Car", "BAR")
FITTED = Relation("fits", "Shaft", "Board.001", "Hole")
MEANT = {
    "walk to BAR": does("go", "BAR"),
    "  Go\tto  the\u00a0bar.  # it's \"near": does("go", "BAR"),
    "2. Then fast run to a chair": does("go", "CHAIR", gait="fast_run"),
    "HAPPY_WALK from bar to table in 2.5s": does(
        "go", "TABLE", gait="happy_walk", source="BAR", seconds=2.5
    ),
    "When the car reaches the bar, run to TABLE at frame 12.": does(
        "go", "TABLE", gait="run", when=CAR, at_frame=12
    ),
    "walk to TABLE until Car arrives at BAR": does("go", "TABLE", until=CAR),
    "face cafe table": does("turn", "Café Table"),
    unicodedata.normalize("NFD", "turn to CAFÉ  TABLE"): does("turn", "Café Table"),
    "look at cube.001 for 2 seconds": does("look", "Cube.001", seconds=2),
    "look at Cube.": does("look", "Cube"),
    "wait 2": does("wait", seconds=2),
    "wait for .5 s": does("wait", seconds=0.5),
    "wait until Car arrives at BAR": does("wait", until=CAR),
    "wait until frame 90": does("wait", seconds=0, at_frame=90),
    "pick the glass up from the wine rack": does("pick", "GLASS", source="wine_rack"),
    "take Cup #2 # the blue one": does("pick", "Cup #2"),
    "take Cup # 3 are there": does("pick", "Cup"),
    "pick up tom\u2019s hat": does("pick", "Tom's Hat"),
    "pick up MUG": does("pick", "MUG"),
    'pick up 5" nail (old)': does("pick", '5" Nail (old)'),
    "grasp the bottle by its neck": does("pick", "BOTTLE", part="NECK"),
    "put Glass on Stand on the inn": does("put", "Glass on Stand", onto="The Inn"),
    "put \u201cglass\u201d on 'Café Table'": does("put", "GLASS", onto="Café Table"),
    "put down GLASS": does("put", "GLASS"),
    "put GLASS down on the floor": does("put", "GLASS", onto=""),
    "place GLASS on TABLE": does("put", "GLASS", onto="TABLE"),
    "sit down": does("sit"),
    "sit in the chair in 2 s": does("sit", "CHAIR", seconds=2),
    "Stand up!": does("stand"),
    "say \u201cWe\u2019re #1, at frame 2.\u201d": does("say", text="We\u2019re #1, at frame 2."),
    'say "Say "hi" to me" # or "bye"': does("say", text='Say "hi" to me'),
    'say "Hi" with "cues\\hi.json"': does("say", text="Hi", cues="cues\\hi.json"),
    "place peg so (shaft fits hole)": does("place", "Peg", relations=(FITTED,)),
    "place Peg so that the hole of Board.001 fits its shaft": does(
        "place", "Peg", relations=(FITTED,)
    ),
    "place Peg so (top against TABLE's top) and (Board.001.Rim coplanar with Peg.left)": does(
        "place",
        "Peg",
        relations=(
            Relation("against", "Top", "TABLE", "top"),
            Relation("coplanar", "left", "Board.001", "Rim"),
        ),
    ),
}
REFUSED = {
    "wlak to BAR": "no verb 'wlak'. Did you mean 'walk'?",
    "__import__('os').getcwd()": "no verb",
    "trot to BAR": "no gait 'trot'. Choose from: walk, run",
    "pick up the glas": "no object called 'glas'. Did you mean 'GLASS'?",
    "put GLAS on TABLE": "no object called 'GLAS'",
    "put Glass on Stand on TABEL in 2 s": "no object called 'TABEL'. Did you mean 'TABLE'?",
    "walk to Cube.002": "no object called 'Cube.002'",
    "walk to zzz": "The scene has 'GLASS', 'BAR'",
    "walk to": "name is missing",
    "walk": "names no object",
    "take Cup #3": "no object called 'Cup #3'. Did you mean 'Cup #2'?",
    "pick up mug": "could be 'Mug' or 'MUG'",
    "put GLASS": "does not say where",
    "put it down": "'it' stands for nothing yet",
    "grasp BOTTLE by nek": "'BOTTLE' has no part called 'nek'. Did you mean 'NECK'?",
    "place Peg so (Shaft fits Rim)": "could be 'Board.001.Rim' or 'Jar.Rim'",
    "place Peg so (bottom against top)": "ambiguous",
    "place Peg so (bottom against TABLE)": "as in TABLE.top",
    "place Peg so (bottom against TABEL.top)": "Did you mean 'TABLE'?",
    "place Peg so (bottom against TABLE.tpo)": "'TABLE' has no part called 'tpo'",
    "place Peg so (Shaft fits Jar.Hole)": "'Jar' has no part called 'Hole'",
    "place Peg so (BAR.top against TABLE.top)": "must belong to 'Peg'",
    "wait": "how long",
    **dict.fromkeys(("wait nan", "wait -1", "wait 1e999", "wait 1,5"), "not a number of seconds"),
    "wait 20 frames": "in seconds, not 'frames'",
    "stand up at frame 99999999": "not a frame",
    "stand up in 0 s": "0 s",
    "stand up in 1 s in 2 s": "Keep one",
    "sit down until Car arrives at BAR": "'until' does not go with",
    "wait until Car stops": "Did you mean 'Car'?",
    "stand up and walk to BAR": "its own line",
    "say hello": "quote at each end",
    'say "hello': "quote at each end",
    'say ""': "no words",
    "walk to BAR while looking at Car from TABLE": "with the command before",
    "meanwhile sit down": "Only look and say",
    'meanwhile say "Hi"': "No command comes before",
    "say " + '" ' * 900: "too many ways",
    "wait 1" + " " * 2000: "2,000 letters",
}


@pytest.mark.parametrize("text", MEANT)
def test_a_line_means_what_it_says_and_is_worded_back(text):
    assert read(text) == read(worded(MEANT[text])) == (MEANT[text],)


@pytest.mark.parametrize("text", REFUSED, ids=lambda text: text[:40])
def test_a_mistake_gets_its_line_its_cause_and_a_way_out(text):
    with pytest.raises(FootfallError, match=r"^Line 3: ") as refusal:
        read(f"\ufeff# The bar\r\n\r{text}\nstand up")
    assert REFUSED[text] in str(refusal.value)


def test_looking_and_speaking_overlap_the_command_before():
    script = 'walk to BAR while saying "Hi" in 1 s and looking at Car\nMeanwhile, look at TABLE'
    assert [(command.line, worded(command)) for command in read(script)] == [
        (1, "walk to BAR"),
        (1, 'meanwhile say "Hi" in 1 s'),
        (1, "meanwhile look at Car"),
        (2, "meanwhile look at TABLE"),
    ]


def test_it_is_what_was_last_handled_unless_that_is_in_doubt():
    script = "walk to GLASS\npick it up\nwalk to TABLE\nput it down"
    assert [command.target for command in read(script)] == ["GLASS", "GLASS", "TABLE", "GLASS"]
    with pytest.raises(FootfallError, match="Line 6: 'it' could be 'GLASS' or 'Cup'"):
        read(f"{script}\nwalk to Cup\npick it up")
    holding = WORLD.with_thing(replace(WORLD.things["Cup"], held_in="R"))
    assert read("put it down", holding)[0].target == "Cup"


def test_a_real_floor_wins_and_a_quadruped_runs_at_a_gallop():
    assert read("put Cup on the floor", world_of(["Cup", "Floor"]))[0].onto == "Floor"
    assert read("run to BAR", kind="quadruped")[0].gait == "gallop"


def test_a_line_with_two_meanings_is_refused_with_both():
    with pytest.raises(FootfallError, match='"A on B" on C') as refusal:
        read("put A on B on C", world_of(["A", "A on B", "B on C", "C"]))
    assert 'A on "B on C"' in str(refusal.value)


def test_any_name_or_speech_is_worded_so_that_it_reads_back():
    rng = random.Random(1)
    bits = [*"aB\"'\u201d#._(),\\ é2", " on ", "the ", "it", " down", " while ", "🦁"]
    for _ in range(500):
        one, two = ("".join(rng.choices(bits, k=rng.randint(1, 4))) for _ in range(2))
        for command in (
            does("put", one, onto=two, when=Arrival(two, one)),
            does("say", text=f"{one}x{two}", cues=f"{two}.json"),
        ):
            assert read(worded(command), world_of([one, two])) == (command,), worded(command)


def test_any_jumble_of_words_is_read_or_refused():
    rng, bits = random.Random(2), " ".join([*MEANT, *list(REFUSED)[:-2]]).split()
    for _ in range(1500):
        words = rng.choice(list(MEANT)).split()
        words[rng.randrange(len(words) + 1) :] = rng.choices(bits, k=rng.randrange(3))
        try:
            commands = read("stand up\n" + " ".join(words))
        except FootfallError as refusal:
            assert str(refusal).startswith("Line 2: ")
        else:
            again = read("\n".join(map(worded, commands)))
            assert [replace(c, line=0) for c in again] == [replace(c, line=0) for c in commands]


def test_a_script_is_text_of_at_most_ten_thousand_lines():
    assert len(read("wait 1\r\n" * 10_000)) == 10_000
    for script, told in (("wait 1\n" * 10_001, "10,000 lines"), (b"wait 1", "must be text")):
        with pytest.raises(FootfallError, match=told):
            require_script(script)
    with pytest.raises(FootfallError, match="no commands"):
        read("# nothing\n")
