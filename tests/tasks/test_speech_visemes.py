"""Laws of the viseme weights, and which shape keys take them."""

from __future__ import annotations

import numpy as np
import pytest

from footfall.tasks.speech.conventions import OPENING, by_viseme, key_mixes
from footfall.tasks.speech.utterance import speak
from footfall.tasks.speech.visemes import VISEMES, emphasis, viseme_weights

RATES = (12, 24, 30000 / 1001, 60)
PP = VISEMES.index("PP")
# Counted by ear: a vowel parts each closure from the next, and "mp" is one.
SENTENCES = {
    "Maybe a puppy will bump a map up": 9,
    "Mama, a baby probably bit my paper": 11,
    "Peter Piper remembers a problem": 8,
    "The doubtful psychic phoned": 0,
}
PROSE = "When the sunlight strikes raindrops in the air, they act as a prism and form a rainbow."


def played(lines, fps, per_frame=1, end_s=None):
    """Times and weights on whole frames."""
    end_s = end_s or max(start + line.duration_s for start, line in lines)
    times = np.arange(-2, np.ceil(end_s * fps) * per_frame + 3) / (fps * per_frame)
    return times[2:-2:per_frame], viseme_weights(lines, times, fps)[2:-2:per_frame]


def closures(weights):
    """The first frame of each run of fully shut ones, and the frame after it."""
    return np.flatnonzero(np.diff(np.r_[False, weights[:, PP] > 1 - 1e-9, False])).reshape(-1, 2)


def middles_s(line):
    edges = np.cumsum([0, *(sound.length_s for sound in line.sounds)])
    is_closed = [False, *(sound.viseme == "PP" for sound in line.sounds), False]
    return edges[np.flatnonzero(np.diff(is_closed))].reshape(-1, 2).mean(axis=1)


@pytest.mark.parametrize("fps", RATES)
@pytest.mark.parametrize("text", SENTENCES)
def test_the_lips_shut_on_a_whole_frame_and_open_between(text, fps):
    natural = speak(text)
    for start_s, stretch, per_frame in ((0, 1, 1), (0.013, 1, 3), (1.03, 0.8, 1), (0.3, 2.5, 2)):
        line = speak(text, seconds=natural.duration_s * stretch)
        times, weights = played([(start_s, line)], fps, per_frame)
        assert weights.min() >= 0 and weights.sum(axis=1) == pytest.approx(1)
        runs, opening = closures(weights), weights @ by_viseme(OPENING)
        assert len(runs) == SENTENCES[text]
        for after, first in zip(runs[:-1, 1], runs[1:, 0], strict=True):
            assert opening[after:first].max() > 0.12
        late_s = (times[runs[:, 0]] + times[runs[:, 1] - 1]) / 2 - start_s - middles_s(line)
        assert np.abs(late_s).max(initial=0) < (1 if fps > 12 else 2) / fps


@pytest.mark.parametrize("fps", RATES)
@pytest.mark.parametrize("text", [PROSE, *SENTENCES])
def test_the_jaw_opens_no_more_than_once_a_syllable(text, fps):
    line = speak(text)
    opening = played([(0, line)], fps)[1] @ by_viseme(OPENING)
    beats, extreme, way = 0, 0.0, -1
    for value in opening:
        if way * (extreme - value) > 0.05:
            way, beats = -way, beats + (way < 0)
        extreme = max(extreme, value) if way > 0 else min(extreme, value)
    is_vowel = [sound.viseme in VISEMES[-5:] for sound in line.sounds]
    syllables = np.count_nonzero(np.diff(is_vowel)) // 2
    assert 0.5 * syllables <= beats <= syllables
    assert np.abs(np.diff(opening)).max() < 22 / fps


def test_a_consonant_takes_the_rounding_of_the_vowel_after_it():
    def rounding(word):
        line = speak(word)
        middle_s = line.sounds[0].length_s + line.sounds[1].length_s / 2
        times, weights = played([(0, line)], 100)
        return np.interp(middle_s, times, weights[:, VISEMES.index("ou")])

    assert rounding("two") > 0.3 and rounding("tea") == 0


def test_the_mouth_rests_between_lines_in_whatever_order_they_come():
    first, second = speak("Bob"), speak("Who, me?")
    times, weights = played([(3, second), (1, first)], 24, end_s=6)
    speaking = ((times > 1) & (times < 1 + first.duration_s)) | (
        (times > 3) & (times < 3 + second.duration_s)
    )
    assert weights[~speaking, 0].min() > 0.99 and len(closures(weights)) == 3
    assert (played([], 24, end_s=1)[1][:, 0] == 1).all()
    assert not emphasis([], times).any()


def test_crowded_cut_and_overlapping_lines_stay_sound():
    babble, rng = "mama " * 20, np.random.default_rng(0)
    quickest = speak(babble, seconds=speak(babble).duration_s * 0.51)
    assert len(closures(played([(0, quickest)], 24)[1])) == 40
    for fps in (1, 6, 12, 24, 240):
        for _ in range(10):
            lines = [(rng.uniform(-2, 4), line) for line in (quickest, speak(PROSE), speak("hm"))]
            weights = played(lines, fps, end_s=rng.uniform(0.01, 6))[1]
            assert weights.min() >= 0 and weights.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("fps", RATES)
def test_cues_are_met_at_their_times(fps):
    cues = "0 A\n0.03 D\n0.3 A\n0.32 B\n0.5 G\n0.7 F\n0.95 A\n0.97 X\n1 X"
    times, weights = played([(0, speak("", cues=cues))], fps)
    assert times[closures(weights)[:, 0]] == pytest.approx([0.015, 0.31, 0.96], abs=0.6 / fps)
    for time_s, viseme in ((0.17, "aa"), (0.42, "ih"), (0.6, "FF"), (0.82, "ou")):
        assert weights[round(time_s * fps), VISEMES.index(viseme)] > 0.8


def test_emphasis_is_a_smooth_pulse_on_the_word_that_is_leant_on():
    line, times = speak("It was the BAR that we went to in the end"), np.arange(-2, 500) / 100
    pulse = emphasis([(1, line)], times)
    assert pulse.min() == 0 and pulse.max() <= 1 and np.abs(np.diff(pulse)).max() < 0.07
    assert not pulse[(times <= 1) | (times >= 1 + line.duration_s)].any()
    after_b_s = 1 + middles_s(line)[0] + 0.15
    assert np.interp(after_b_s, times, pulse) > 0.9 and np.interp(1.2, times, pulse) == 0


@pytest.mark.parametrize(
    "names",
    [
        ["Blink_L", "Smile_L", "A", "Key 1"],
        [f"Fcl_EYE_{letter}" for letter in "AIUEO"],
        [f"Fix.{letter}" for letter in "ABCDEFG"],
    ],
)
def test_other_shape_keys_are_not_taken_for_a_mouth(names):
    assert key_mixes([names]) == [{}]


def test_a_face_speaks_by_one_convention_and_its_teeth_follow():
    face = [*(f"viseme_{name}" for name in VISEMES), "jawOpen", "mouthOpen", "Brow_A", "E"]
    face, teeth, tongue, hat = key_mixes([face, ["viseme_aa", "jawOpen"], ["jawOpen"], ["A", "B"]])
    assert np.array(list(face.values())) == pytest.approx(np.eye(15))
    assert list(teeth) == ["viseme_aa"] and (teeth["viseme_aa"] == face["viseme_aa"]).all()
    assert list(tongue) == ["jawOpen"] and not hat
