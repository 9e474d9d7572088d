"""Builds the release archive, and tries each way of installing tracer."""
