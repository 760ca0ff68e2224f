#!/usr/bin/env bash
# Whole ffmpeg commands on an H.264 capture, from start to exit: a job of three frames and a long
# one. Nothing is encoded. SIZE and FRAMES set the capture's size and the long job's length.
#
# SPDX-License-Identifier: LGPL-2.1-or-later
set -eu -o pipefail

readonly size=${SIZE:-1920x1080} frames=${FRAMES:-600} shot_frames=60

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$BUILD/ffmpeg" -nostdin -v error -lavfi "testscene_vulkan=size=$size:frames=$shot_frames:format=yuv420p" \
    -c:v libx264 -preset veryfast "$work/capture.mp4"

# job FILTERS FRAMES: prints its milliseconds and its peak memory in KiB
job() {
    local start log
    start=$(date +%s%N)
    log=$("$BUILD/ffmpeg" -nostdin -nostats -benchmark -init_hw_device vulkan -stream_loop -1 \
        -i "$work/capture.mp4" -vf "$1" -frames:v "$2" -f null - 2>&1) || { echo "$log" >&2 && exit 1; }
    echo "$((($(date +%s%N) - start) / 1000000)) $(sed -n 's/^bench: maxrss=\([0-9]*\).*/\1/p' <<<"$log")"
}

row() {
    local short long
    job "$1" 3 >/dev/null # fills the shader cache
    short=$(job "$1" 3)
    long=$(job "$1" "$frames")
    printf '%-52s %9d %9d %9d %9d\n' "$1" "${short% *}" $((1000 * frames / ${long% *})) \
        $((${short#* } / 1024)) $((${long#* } / 1024))
}

printf '%-52s %9s %9s %9s %9s\n' "$size H.264, 3 and $frames frames" 'ms short' 'fps long' 'MiB short' 'MiB long'
row null
row smaa_vulkan
row 'libplacebo=w=2*iw:h=2*ih:upscaler=ewa_lanczos'
row fsr2_vulkan=lookahead=0
row fsr2_vulkan
row smaa_vulkan,fsr2_vulkan
