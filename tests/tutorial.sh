#!/usr/bin/env bash
# Follows docs/tutorial.md in the current folder, with drr from the git URL in $DRR.
set -euo pipefail
: "${DRR:?must be the git URL of drr}"
tutorial=$(cd "$(dirname "$0")/.." && pwd)/docs/tutorial.md
log=$PWD/tutorial.log

fail() {
  printf 'docs/tutorial.md:%s: %s\n' "$number" "$1" >&2
  exit 1
}

# The first Rust block is the whole file. Later ones go at its end.
follow_rust() {
  if grep -q '^fn main' <<<"$1"; then printf '%s' "$1" >src/main.rs; else printf '\n%s' "$1" >>src/main.rs; fi
}

follow_diff() {
  local source old new
  source=$(<src/main.rs) old=$(sed -n 's/^[- ]//p' <<<"$1") new=$(sed -n 's/^[+ ]//p' <<<"$1")
  [[ $source == *"$old"* ]] || fail "src/main.rs does not have: $old"
  printf '%s\n' "${source/"$old"/"$new"}" >src/main.rs
}

# Runs the commands, which must print the other lines. A command may fail only if an error is shown.
follow_console() {
  local line
  while IFS= read -r line; do
    case $line in
      '$ '*) eval "${line#'$ '}" >"$log" 2>&1 </dev/null || [[ $1 == *error:* ]] || fail "$(<"$log")" ;;
      '' | ...) ;;
      *) grep -qxF -- "$line" "$log" || fail "expected \"$line\" in:"$'\n'"$(<"$log")" ;;
    esac
  done <<<"$1"
}

number=0 language='' block=''
while IFS= read -r line; do
  number=$((number + 1))
  case $line in
    '```') "follow_$language" "$block" ;;
    '```'*) language=${line#'```'} block='' ;;
    *) block+=$line$'\n' ;;
  esac
done <"$tutorial"
