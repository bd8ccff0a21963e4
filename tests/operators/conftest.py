from contextlib import contextmanager

import bpy
import pytest


@pytest.fixture(scope="session")
def editor():
    """Run operators as if the mouse were over an animation editor."""

    @contextmanager
    def over(kind="GRAPH_EDITOR"):
        window = bpy.context.window_manager.windows[0]
        area = window.screen.areas[0]
        area.type = kind
        area.spaces.active.dopesheet.show_only_selected = False
        region = next(region for region in area.regions if region.type == "WINDOW")
        with bpy.context.temp_override(window=window, area=area, region=region):
            yield

    return over
