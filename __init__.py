"""Footfall: procedural quadruped and biped animation for Blender.

The imports wait for `register()`, so that the package and its maths load without bpy.
"""


def register() -> None:
    from . import operators, panels
    from .batch import cli

    operators.register()
    panels.register()
    cli.register()


def unregister() -> None:
    from . import operators, panels
    from .batch import cli

    cli.unregister()
    panels.unregister()
    operators.unregister()
