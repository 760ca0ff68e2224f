# shellcheck shell=bash
# tools/farm.py, on GNU parallel and on a one-node Slurm that the test starts on loopback.
#
# SPDX-License-Identifier: LGPL-2.1-or-later

# shellcheck source=tests/common/cli.sh
. "$ROOT/tests/common/cli.sh"
# shellcheck source=tests/common/slurm.sh
. "$ROOT/tests/common/slurm.sh"

# Every file lies in this folder and has this name.
odd="it's \"a\": 100%d {} \$HOME"
upscale=fsr2_vulkan=inputs=depth+motion:jitter=halton:format=rgb24

farm() {
    need python3
    python3 "$ROOT/tools/farm.py" --ffmpeg "$BUILD/ffmpeg" "$@"
}

# render FRAMES [OPTIONS]: numbered from 1001; sets inputs, for the farm
render() {
    local name outputs=()
    inputs=()
    mkdir "$odd"
    for name in color depth motion; do
        outputs+=(-map "[$name]" -start_number 1001 "file:${odd//%/%%}/${odd//%/%%}$name.%04d.exr")
        inputs+=(-i "$odd/$odd$name.####.exr")
    done
    ffmpeg -lavfi "testscene_vulkan=size=64x36:frames=$1:camera_speed=0:jitter=halton:${2:+$2:}\
outputs=color+depth+motion[color][depth][motion]" "${outputs[@]}"
}

# repeat PERIOD FRAMES INPUT...: makes each that long, by playing its last PERIOD frames again
repeat() {
    python3 -c "import itertools, os, sys
for name in sys.argv[1:]:
    path = lambda n: name.replace('####', str(1001 + n))
    for n in itertools.filterfalse(lambda n: os.path.exists(path(n)), range($2)):
        os.link(path(n - $1), path(n))" "${@:3}"
}

# expect_long_run DB FILTERS [PASS...]: $odd/out holds what one run of ffmpeg gives
expect_long_run() {
    local name arguments=() passes=(color depth motion)
    (($# == 2)) || passes=("${@:3}")
    for name in "${passes[@]}"; do
        arguments+=(-start_number 1001 -i "file:${odd//%/%%}/${odd//%/%%}$name.%04d.exr")
    done
    ffmpeg "${arguments[@]}" -lavfi "$2" -c:v png long.nut
    ffmpeg -start_number 1001 -i "file:${odd//%/%%}/out%%.%04d.png" -c:v copy chunks.nut
    expect_psnr "$1" long.nut chunks.nut
}

test_chunks_match_one_long_run() {
    need parallel
    render 340
    farm "${inputs[@]}" -f $upscale -o "$odd/out%.####.png" --chunk 320 --jobs 2 >progress.txt
    expect_text 'of 2 chunks done' progress.txt
    expect_long_run 50 $upscale
}

# The worst case: at 4x, where nothing moves. The second chunk has forgotten 200 frames.
test_real_time_chunks_match_one_long_run() {
    local filter=$upscale:lookahead=0:w=128:h=72 phases=128
    need parallel
    render $phases size=32x18:object_speed=0:phases=$phases
    repeat $phases 1488 "$odd/$odd"{color,depth,motion}.####.exr
    farm "${inputs[@]}" -f $filter -o "$odd/out%.####.png" --chunk 1480 --jobs 2 >/dev/null
    expect_long_run 50 $filter
}

# The second chunk's lead begins after the picture has stopped.
expect_no_seam_in_a_pause() {
    local filter=fsr2_vulkan=format=rgb24:$1 length=$2 name arguments=()
    shift 2
    for name; do
        repeat 1 $((length + 4)) "$odd/$odd$name.####.exr"
        arguments+=(-i "$odd/$odd$name.####.exr")
    done
    rm -f "$odd"/out*
    farm "${arguments[@]}" -f "$filter" -o "$odd/out%.####.png" --chunk "$length" --jobs 2 >/dev/null
    expect_long_run 50 "$filter" "$@"
}

test_a_pause_has_no_seam() {
    need parallel
    render 12 size=32x18:camera_speed=3:jitter=none
    ffmpeg -lavfi color=black:size=32x18,format=gbrp,scale,format=gbrpf32 -frames:v 1 -update 1 still.exr
    mv still.exr "$odd/${odd}motion.1013.exr"
    expect_no_seam_in_a_pause inputs=none 150 color
    expect_no_seam_in_a_pause inputs=depth+motion 150 color depth motion
    expect_no_seam_in_a_pause lookahead=0 1300 color
    expect_no_seam_in_a_pause inputs=depth+motion:lookahead=0 1300 color depth motion
}

test_temporal_smaa_has_no_seam() {
    local filter=smaa_vulkan=mode=t2x:inputs=depth+motion:format=rgb24
    need parallel
    render 9 camera_speed=1:jitter=t2x
    farm "${inputs[@]}" -f $filter -o "$odd/out%.####.png" --chunk 5 >/dev/null
    expect_long_run inf $filter
}

test_each_chunk_gets_its_rows_and_its_phase() {
    need parallel
    render 9
    printf '%s\n' reset 1 0 0 1 0 1 0 1 0 >table.csv
    local filter=$upscale:lookahead=0:params=table.csv:exposure=1
    farm "${inputs[@]}" -f $filter -o "$odd/out%.####.png" --chunk 4 --lead-in 2 --gpus 0 0 >/dev/null
    expect_long_run 50 $filter
    if farm "${inputs[@]}" -f $filter:first_frame=1 -o '#.png' 2>errors.txt; then fail "rows repeat"; fi
    expect_text 'its own first_frame=' errors.txt
}

test_a_second_run_redoes_only_what_is_missing() {
    need parallel
    render 9
    local job=(-i "$odd/${odd}color.####.exr" -f smaa_vulkan=format=rgb24 -o "out/####.png" --chunk 3)
    local victim="$odd/${odd}color.1004.exr" before

    mv "$victim" whole.exr
    if farm "${job[@]}" 2>errors.txt; then fail "a gap passed"; fi
    expect_text "color.1004.exr is missing" errors.txt

    head -c 100 whole.exr >"$victim"
    if farm "${job[@]}" >/dev/null 2>errors.txt; then fail "a truncated frame passed"; fi
    expect_text '1 of 3 chunks are missing' errors.txt
    expect_equal "$(cd out && echo *)" '1001.png 1002.png 1003.png 1007.png 1008.png 1009.png'

    before=$(stat -c '%i %y' out/100[17].png)
    mv whole.exr "$victim"
    farm "${job[@]}" >progress.txt
    expect_text 'All 9 frames' progress.txt
    expect_equal "$(stat -c '%i %y' out/100[17].png)" "$before"

    if farm "${job[@]}" -f smaa_vulkan=preset=low 2>errors.txt; then fail "two jobs were mixed"; fi
    expect_text 'frames of another job' errors.txt
}

test_kill_stops_the_chunks_too() {
    local pid
    need parallel
    ffmpeg -lavfi color=size=8x8:duration=4 %d.png
    python3 "$ROOT/tools/farm.py" --ffmpeg "$BUILD/ffmpeg" -i '#.png' -f realtime --rate 1 \
        -o 'out/#.png' >/dev/null 2>errors.txt &
    pid=$!
    until compgen -G 'out/.*/partial-*/1.png' >/dev/null; do
        kill -0 $pid
        sleep 0.1
    done
    kill $pid
    if wait $pid; then fail "status 0"; fi
    expect_text '1 of 1 chunks are missing' errors.txt
}

test_passes_and_a_still() {
    need parallel
    "$BUILD/ffmpeg" -v error -f lavfi -i color=white:size=64x36 -frames:v 1 -update 1 'file:mask 1%d.png' >/dev/null
    render 4
    farm -p "$odd/${odd}color.####.exr" -i "$odd/${odd}depth.####.exr" -i 'mask 1%d.png' \
        -f sss_vulkan=inputs=depth+mask:fov=40 -o '##.exr' --chunk 2 --frames 1002-1004 >/dev/null
    expect_equal "$(echo ./*.exr)" './1002.exr ./1003.exr ./1004.exr'
}

test_slurm() {
    start_slurm
    render 6
    local filter=$upscale:lookahead=0
    VK_INSTANCE_LAYERS='' farm "${inputs[@]}" -f $filter -o "$odd/out%.####.png" --chunk 3 --slurm --time=5
    expect_long_run inf $filter
}

run_cases "$@"
