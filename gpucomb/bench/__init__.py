"""The stress test: work that is checked, and then timed. docs/performance.md gives the method."""
