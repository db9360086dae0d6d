#!/usr/bin/env bash
# Uses drr as a stranger would, outside the checkout: from the packaged crates, and from the last commit by its git URL.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# One target folder for all, so that each library is built once.
export CARGO_TARGET_DIR=$work/target CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=0 CARGO_TERM_COLOR=never
export RUSTFLAGS='-D warnings'
published=(drr drr-check drr-compiler drr-dialects drr-macros drr-opt drr-pdl)

# The README's program, in a new crate with these dependencies.
readme_program() {
  cargo new --quiet --vcs none "$1"
  cat >>"$1/Cargo.toml"
  awk '/^```rust/ { inside = 1; next } inside && /^```/ { exit } inside' "$root/README.md" >"$1/src/main.rs"
  cp "$root/examples/peephole.mlir" "$1/input.mlir"
  (cd "$1" && cargo run --quiet) >output.mlir
  diff output.mlir - <<'MLIR'
module {
  func.func @f(%arg0: i32, %arg1: i32) -> i32 {
    %c3_i32 = arith.constant 3 : i32
    %c7_i32 = arith.constant 7 : i32
    %0 = arith.addi %arg0, %c7_i32 : i32
    %1 = arith.shli %0, %c3_i32 : i32
    return %1 : i32
  }
}
// 4 rewrites, 0 ops folded, 5 dead ops removed
MLIR
}

# drr-opt, installed under that folder from where the other arguments say.
installed_tool() {
  cargo install --quiet --debug --config profile.dev.package.drr.opt-level=0 --root "$@"
  "$1/bin/drr-opt" --canonicalize >output.mlir <<'MLIR'
func.func @f(%x: i8, %y: i8) -> i8 {
  %sum = arith.addi %x, %y : i8
  %back = arith.subi %sum, %y : i8
  return %back : i8
}
MLIR
  diff output.mlir - <<'MLIR'
module {
  func.func @f(%arg0: i8, %arg1: i8) -> i8 {
    return %arg0 : i8
  }
}

MLIR
}

# The workspace's tests optimise drr, so only here are its stack frames at their largest.
nests_deeply() {
  repeat() { for _ in {1..1000}; do printf '%s' "$1"; done; }
  local attribute type
  attribute=$(repeat '['; repeat ']') type=$(repeat 'tuple<'; repeat '>')
  { repeat '"my.outer"() ({'; echo "\"my.inner\"() {list = $attribute} : () -> $type"; repeat '}) : () -> ()'; } >deep.mlir
  (ulimit -s 512 && "$1/bin/drr-opt" --allow-unregistered-dialect --canonicalize deep.mlir) >output.mlir
  [ "$(grep -c '"my\.' output.mlir)" = 1001 ]
}

echo 'From the packages'
# What follows builds every published package, so cargo need not build them to verify them.
cargo package --quiet --manifest-path "$root/Cargo.toml" --locked --allow-dirty --no-verify --workspace
version=$(cargo pkgid --manifest-path "$root/runtime/Cargo.toml" | sed 's/.*[@#]//')
mkdir -p packages/.cargo
echo '[patch.crates-io]' >packages/.cargo/config.toml
for name in "${published[@]}"; do
  tar -xzf "target/package/$name-$version.crate" -C packages
  echo "$name = { path = '$name-$version' }" >>packages/.cargo/config.toml
done
readme_program packages/adopter <<TOML
drr = "$version"
drr-dialects = "$version"
TOML
(cd "packages/drr-check-$version" && cargo build --quiet)
installed_tool from-packages --path "packages/drr-opt-$version"
nests_deeply from-packages

echo 'From git'
export DRR=file://$root
readme_program adopter <<TOML
drr = { git = "$DRR" }
drr-dialects = { git = "$DRR" }
TOML
installed_tool from-git --git "$DRR" drr-opt
"$root/tests/tutorial.sh"
echo 'All work'
