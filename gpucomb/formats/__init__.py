"""Files: our own saves, and the layouts that players exchange. See docs/formats.md."""
