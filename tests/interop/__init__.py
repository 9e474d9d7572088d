"""tracer against other people's programs. Run with `python3 -m unittest discover -s tests/interop -t .`."""
