#!/usr/bin/env bash
# Builds the README's program in a new crate that depends on the last commit by its git URL, and runs it.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
crate=$(mktemp -d)
trap 'rm -rf "$crate"' EXIT

mkdir "$crate/src"
cat > "$crate/Cargo.toml" <<TOML
[package]
name = "adopter"
edition = "2024"

[dependencies]
drr = { git = "file://$root" }
drr-dialects = { git = "file://$root" }
TOML
awk '/^```rust/ { inside = 1; next } inside && /^```/ { exit } inside' "$root/README.md" > "$crate/src/main.rs"
if command -v mlir-opt-22 >/dev/null; then
  mlir-opt-22 --mlir-print-op-generic "$root/examples/peephole.mlir" -o "$crate/input.mlir"
else
  cp "$root/examples/peephole.mlir" "$crate/input.mlir"
fi

cd "$crate"
RUSTFLAGS="-D warnings" cargo run --quiet | tee output.mlir
grep -q 'arith.shli' output.mlir
grep -q '^// 4 rewrites' output.mlir
