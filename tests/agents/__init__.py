"""tracer inside the real agent programs. Start these through `run`."""
