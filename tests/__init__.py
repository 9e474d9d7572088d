"""A package, so that the Python tests can import their helpers by name from the repository's top."""
