"""Runs the real agent programs against a scripted model, with no network but loopback."""
