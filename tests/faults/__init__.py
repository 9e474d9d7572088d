"""tracer under kills, a full disk, a false clock and oversized input. Run with `just faults`."""
