#!/usr/bin/env bash
# Runs the FATE case named in $1, for tests/run.sh: one ffmpeg command, whose output is held to a
# reference in fate_refs/. With GEN=1 the output replaces a reference that is missing or differs.
#
# SPDX-License-Identifier: LGPL-2.1-or-later

# shellcheck source=tests/common/cli.sh
. "$ROOT/tests/common/cli.sh"

# tests/Makefile has written these three lines.
name=$1
{ read -r kind && read -r psnr && read -r -a arguments; } <"$BUILD/tests/fate/$name.case" || exit 2
kind=${kind:-png}
reference=$ROOT/fate_refs/$name.$kind
output=$PWD/output.$kind

matches_reference() {
    if [[ $kind == crc ]]; then
        diff -u "$reference" "$output"
    else
        expect_psnr "$psnr" "$reference" "$output"
    fi
}

test_reference() {
    local encoding
    case $kind in
    crc) encoding=(-f framecrc) ;;
    png) encoding=(-update 1 -pred mixed) ;;
    exr) encoding=(-update 1 -compression zip16 -format half) ;;
    nut) encoding=(-c:v ffv1) ;;
    *) fail "REF is '$kind': use crc, png, exr or nut" ;;
    esac
    [[ $kind == crc || $psnr ]] || fail "fate-$name states no PSNR"

    (cd "$ROOT" && ffmpeg -noauto_conversion_filters "${arguments[@]}" -bitexact "${encoding[@]}" "$output")
    if [[ ${GEN:-0} == 1 ]]; then
        mkdir -p "$ROOT/fate_refs"
        matches_reference &>/dev/null || cp "$output" "$reference"
    fi
    matches_reference
}

run_cases "${@:2}"
