# List the recipes
default:
    @just --list

# Run the demo
demo:
    cargo run --release -- demo

# Run the Rust tests
test:
    cargo test --workspace

# Run every check, the interop tests included
ci:
    .ci/run

# Rewrite the generated pages in docs/
docs:
    UPDATE_DOCS=1 cargo test --workspace --test binary docs::

# Time the release binary beside its baselines
bench *flags:
    cargo build --release
    python3 tools/bench.py target/release/tracer {{flags}}

# Score `tracer why` against git blame on a repository's history
replay repository *flags:
    cargo build --release
    python3 tools/replay.py target/release/tracer {{repository}} {{flags}}
