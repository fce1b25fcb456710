"""Measurements that tests cannot hold: run one with `python -m benchmarks.NAME`."""
