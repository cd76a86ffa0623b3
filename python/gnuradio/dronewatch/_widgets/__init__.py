"""The parts of the display that import Qt. They run only in the GUI thread."""
