"""Measures a `tracer` binary: how fast it is, and how good its answers are."""
