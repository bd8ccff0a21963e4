"""An adult of 70 kg. Every character is scaled to this one's reach, and simulated at that size."""

from __future__ import annotations

from .links import Muscle

REACH_M = 1.975  # from the floor to the wrist of a raised arm
MASS_KG = 70.0
SIDES = {"L": 1, "R": -1}

# Shares of the whole, after de Leva (1996). The collars' are taken from the chest's.
MASS_SHARES = {
    "pelvis": 0.112,
    "waist": 0.163,
    "chest": 0.14,
    "head": 0.069,
    "collar": 0.01,
    "arm": 0.027,
    "forearm": 0.016,
    "hand": 0.006,
    "thigh": 0.142,
    "shin": 0.043,
    "foot": 0.014,
}
PHALANX_KG = 0.008

# A fit, supple adult, in round figures. Each is named for the way that is positive. The arm's
# angles count from straight and level, ARM_OUT_DEG out from ahead, with the thumb up.
ARM_OUT_DEG = 35.0
MUSCLES = {
    "waist_bend": Muscle(-20, 35, 250, 1500),
    "waist_lean": Muscle(-20, 20, 180, 1500),
    "waist_turn": Muscle(-30, 30, 90, 700),
    "chest_bend": Muscle(-15, 20, 200, 1200),
    "chest_lean": Muscle(-15, 15, 150, 1200),
    "head_turn": Muscle(-65, 65, 15, 60),
    "head_nod": Muscle(-55, 34, 30, 80),
    "shrug": Muscle(-5, 32, 150, 900),
    "arm_raise": Muscle(-135, 85, 120, 400),
    "arm_out": Muscle(-70, 72, 95, 400),
    "arm_inward": Muscle(-40, 110, 60, 200),
    "elbow": Muscle(3, 145, 85, 300),
    "pronate": Muscle(-70, 110, 15, 40),
    "wrist_flex": Muscle(-70, 70, 25, 60),
    "wrist_thumbward": Muscle(-35, 22, 18, 40),
    "hip_flex": Muscle(-20, 125, 220, 1500),
    "hip_out": Muscle(-20, 62, 140, 1200),
    "hip_turnout": Muscle(-35, 55, 70, 500),
    "knee": Muscle(0, 142, 220, 1200),
    "ankle_point": Muscle(-35, 45, 150, 900),
    "ankle_roll": Muscle(-28, 28, 50, 250),
}
LOCKED_DEG = 0.05  # the play of a joint for which the rig has no bone

# Of one finger in four: the spread, the knuckle, and the two hinges beyond it.
FINGER_TORQUES_NM = (2.0, 6.0, 4.0, 1.8)
THUMB_TORQUES_NM = (4.0, 5.0, 3.5, 1.8)
FINGER_STIFFNESS_NM = 8.0
THUMB_SPLAY = Muscle(-4, 4, 3.0, 30.0)
