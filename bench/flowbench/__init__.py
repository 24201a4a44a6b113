"""FlowKeep's benchmarks and long-running checks. See docs/benchmarks.md."""
