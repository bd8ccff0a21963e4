"""Spoken lines as the weights of the 15 Oculus visemes over time.

Co-articulation is by dominance, after Cohen and Massaro: each sound pulls towards its shape, for a
while before and after itself too, and the mouth is the mean of the shapes weighted by their pulls.
A mean never quite shuts the lips, so closures are laid over it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...curves.filters import smoothstep
from ...rigs.arrays import Bools, Floats, Ints
from .closures import on_frames
from .sounds import VISEMES, VOWELS
from .utterance import Utterance

__all__ = ["VISEMES", "emphasis", "viseme_weights"]

Lines = Sequence[tuple[float, Utterance]]  # each with the time at which it starts

SILENT, CLOSED, FIRST_VOWEL = (VISEMES.index(name) for name in ("sil", "PP", VOWELS[0]))
# How hard a shape pulls, and for how many seconds before and after its sound. What the tongue
# makes hardly holds the lips, and rounding starts early.
_DOMINANCE = {
    "sil": (1.0, 0.09, 0.07),
    "PP": (0.1, 0.04, 0.04),
    "FF": (5.0, 0.05, 0.04),
    "TH": (1.2, 0.05, 0.05),
    "DD": (0.5, 0.05, 0.05),
    "kk": (0.3, 0.05, 0.05),
    "CH": (1.5, 0.08, 0.06),
    "SS": (1.0, 0.06, 0.06),
    "nn": (0.45, 0.05, 0.05),
    "RR": (0.8, 0.08, 0.06),
    "aa": (1.0, 0.08, 0.08),
    "E": (1.0, 0.08, 0.08),
    "ih": (0.9, 0.08, 0.08),
    "oh": (1.3, 0.1, 0.08),
    "ou": (1.6, 0.1, 0.08),
}
_CUED = (1.0, 0.04, 0.04)
LEAST_REACH = 0.75  # in frames: a quicker change would flutter, seen only now and then
PULSE_S = 0.5  # the length of a pulse of emphasis, and the least time between two


class _Track(NamedTuple):
    """All the lines' sounds end to end, with the silences between them."""

    edges_s: Floats  # (sounds + 1,)
    visemes: Ints
    strengths: Floats
    is_cued: Bools


def viseme_weights(lines: Lines, times_s: Floats, fps: float) -> Floats:
    """(samples, 15), from 0 to 1 and summing to 1. Time 0 is the clip's first whole frame.

    A line that starts before the last has ended cuts that one short.
    """
    if not len(times_s):
        return np.empty((0, len(VISEMES)))
    track, frames = _track(lines, times_s), times_s * fps
    # The samples run on past the last frame as far as they run up to the first.
    last_frame = max(math.floor(frames[-1] + min(frames[0], 0) + 1e-6), 0)
    is_closed, is_vowel = track.visemes == CLOSED, track.visemes >= FIRST_VOWEL
    edges, closures = on_frames(track.edges_s * fps, is_closed, is_vowel, fps, last_frame)
    weights = _blended(track, edges, frames, fps)
    _, sample, seals = _bumps(frames, *closures)
    freedom = np.ones(len(frames))
    np.multiply.at(freedom, sample, 1 - seals)
    weights *= freedom[:, None]
    weights[:, CLOSED] += 1 - freedom
    return weights


def emphasis(lines: Lines, times_s: Floats) -> Floats:
    """(samples,): a smooth pulse, from 0 up to at most 1, on each word that is leant on."""
    pulses = [
        (start_s + time_s, min(PULSE_S, line.duration_s) / 2, height)
        for start_s, line in lines
        for time_s, height in _accents(line)
    ]
    peaks_s, halves_s, heights = np.reshape(pulses, (-1, 3)).T
    pulse, sample, bumps = _bumps(times_s, peaks_s - halves_s, peaks_s, peaks_s, peaks_s + halves_s)
    calm = np.ones(len(times_s))
    np.multiply.at(calm, sample, 1 - heights[pulse] * bumps)
    return 1 - calm


def _accents(line: Utterance) -> list[tuple[float, float]]:
    """Times and heights. Of two that are too close to nod on, the stronger is kept."""
    kept, now_s, margin_s = list[tuple[float, float]](), 0.0, min(PULSE_S, line.duration_s) / 2
    for sound in line.sounds:
        if sound.accent:
            time_s = min(max(now_s + sound.length_s / 2, margin_s), line.duration_s - margin_s)
            if not kept or time_s - kept[-1][0] >= PULSE_S:
                kept.append((time_s, sound.accent))
            elif sound.accent > kept[-1][1]:
                kept[-1] = time_s, sound.accent
        now_s += sound.length_s
    return kept


def _track(lines: Lines, times_s: Floats) -> _Track:
    ordered = sorted(lines, key=lambda line: line[0])
    # Silence reaches well past both ends, so that something pulls at every sample.
    margin_s = 2 + 2 * float(times_s[-1] - times_s[0])
    rows = [(min([float(times_s[0]), *(s for s, _ in ordered[:1])]) - margin_s, SILENT, 1.0, False)]
    for now_s, line in ordered:
        while rows[-1][0] >= now_s:
            rows.pop()
        for sound in line.sounds:
            rows.append((now_s, VISEMES.index(sound.viseme), sound.strength, line.is_cued))
            now_s += sound.length_s
        rows.append((now_s, SILENT, 1.0, line.is_cued))
    starts_s, visemes, strengths, is_cued = np.array(rows).T
    end_s = max(starts_s[-1], times_s[-1]) + margin_s
    return _Track(np.r_[starts_s, end_s], visemes.astype(int), strengths, is_cued > 0)


def _blended(track: _Track, edges: Floats, frames: Floats, fps: float) -> Floats:
    table = np.array([_DOMINANCE[name] for name in VISEMES])[track.visemes]
    table[track.is_cued & (track.visemes != CLOSED)] = _CUED
    before, after = np.maximum(table[:, 1:] * fps, LEAST_REACH).T
    starts, ends = edges[:-1], edges[1:]
    sound, sample, pulls = _bumps(
        frames, starts - before, starts + before, ends - after, ends + after
    )
    pulls *= table[sound, 0]
    shaped, size = pulls * track.strengths[sound], len(frames) * len(VISEMES)
    cells = sample * len(VISEMES) + track.visemes[sound]
    weights = np.bincount(cells, shaped, size).reshape(len(frames), -1).astype(float)
    weights[:, SILENT] += np.bincount(sample, pulls - shaped, len(frames))
    return weights / weights.sum(axis=1, keepdims=True)


def _bumps(
    times: Floats, rising: Floats, risen: Floats, falling: Floats, fallen: Floats
) -> tuple[Ints, Ints, Floats]:
    """Each bump's number, sample and height, only where it is above 0, so the cost is linear."""
    firsts = np.searchsorted(times, rising)
    counts = np.searchsorted(times, fallen) - firsts
    bump = np.repeat(np.arange(len(counts)), counts)
    sample = np.arange(len(bump)) + (firsts - counts.cumsum() + counts)[bump]
    up = (times[sample] - rising[bump]) / (risen - rising)[bump]
    down = (fallen[bump] - times[sample]) / (fallen - falling)[bump]
    return bump, sample, smoothstep(up) * smoothstep(down)
