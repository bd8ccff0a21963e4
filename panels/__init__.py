"""The sidebar tab and the menus."""
