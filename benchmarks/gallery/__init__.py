"""The matcher against its targets and the baselines. See docs/performance.md."""
