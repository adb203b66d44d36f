"""File formats: gpucomb's own saves, and the layouts that players exchange. See docs/formats.md."""
