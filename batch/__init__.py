"""Work without a window: the command line, previews and the demo."""
