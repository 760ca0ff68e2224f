# shellcheck shell=bash
# Inputs that change size or format in mid-stream, under ffmpeg's default flags.
#
# SPDX-License-Identifier: LGPL-2.1-or-later

# shellcheck source=tests/common/cli.sh
. "$ROOT/tests/common/cli.sh"

# render FIRST COUNT SIZE [COLOUR-FORMAT]: frames of the test scene, numbered from 0
render() {
    local name output=()
    for name in color depth motion; do
        output+=(-map "[$name]" -start_number "$1" "${name}_%d.exr")
    done
    ffmpeg -lavfi "testscene_vulkan=size=$3:start=$1:frames=$2:jitter=halton:format=${4:-gbrpf32le}:\
outputs=color+depth+motion[color][depth][motion]" "${output[@]}"
}

# expect_frames COUNT FILE: so many frames, one for each timestamp
expect_frames() {
    expect_equal "$(ffprobe -show_entries frame=pts_time -of csv=p=0 "$2" |
        awk '{ printf "%d ", $1 * 25 + 0.5 }')" "$(seq -s ' ' 0 $(($1 - 1))) "
}

write=(-fps_mode passthrough -c:v ffv1)
kept=(-reinit_filter 0 -i color_%d.exr -reinit_filter 0 -i depth_%d.exr)

test_the_upscaler_keeps_its_history_and_its_pairs() {
    render 0 6 48x28
    render 6 6 40x24
    local lookahead filter
    for lookahead in "" :lookahead=0; do
        filter=fsr2_vulkan=inputs=depth+motion:w=96:h=56:jitter=halton:phases=32:format=gbrp$lookahead
        ffmpeg -v error "${kept[@]}" -reinit_filter 0 -i motion_%d.exr -lavfi "$filter" "${write[@]}" kept.nut
        ffmpeg -i color_%d.exr -i depth_%d.exr -i motion_%d.exr -lavfi "$filter" "${write[@]}" out.nut
        expect_frames 12 out.nut
        expect_psnr inf kept.nut out.nut
    done
}

# The depth takes half a second to start, in which the colour gets past its change of size.
test_a_slow_input_changes_nothing() {
    render 0 2 48x28
    render 2 4 40x24
    local filter='[0][d]fsr2_vulkan=inputs=depth:lookahead=0:format=gbrp'
    ffmpeg -i color_%d.exr -i depth_%d.exr -lavfi "[1]null[d];$filter" "${write[@]}" prompt.nut
    ffmpeg -i color_%d.exr -reinit_filter 0 -i depth_%d.exr -lavfi '[1]setpts=N*12,realtime[d]' \
        -lavfi "$filter" "${write[@]}" slow.nut
    expect_psnr inf prompt.nut slow.nut
}

test_a_new_format_keeps_the_pairs() {
    render 0 4 48x28
    render 4 4 48x28 gbrapf32le
    local filter=smaa_vulkan=inputs=depth:edges=depth:format=gbrp
    ffmpeg -v error "${kept[@]}" -lavfi $filter "${write[@]}" kept.nut
    ffmpeg -i color_%d.exr -i depth_%d.exr -lavfi $filter "${write[@]}" out.nut
    ffmpeg -i color_%d.exr -vf "movie=depth_%d.exr[d];[in][d]$filter" "${write[@]}" movie.nut
    expect_frames 8 out.nut
    expect_psnr inf kept.nut out.nut
    expect_psnr inf kept.nut movie.nut
}

test_a_chain_loses_no_frame() {
    render 0 5 48x28
    render 5 5 40x24
    ffmpeg -i color_%d.exr -vf smaa_vulkan=format=gbrp,fsr2_vulkan "${write[@]}" out.nut
    expect_frames 10 out.nut
    # Several frames are in flight, and pass a stock filter on their way.
    ffmpeg -i color_%d.exr -vf smaa_vulkan=format=gbrp:async_depth=8,hflip,fsr2_vulkan,hflip \
        "${write[@]}" out.nut
    expect_frames 10 out.nut
}

# Filters change the size of a link at either of its ends, while frames of the old size are in flight.
test_each_frame_keeps_its_size_in_a_kept_graph() {
    render 0 3 48x28
    render 3 5 40x24
    local chain smaa=smaa_vulkan=format=gbrp:async_depth=8
    local scale=scale=iw:ih:eval=frame
    for chain in $smaa,$scale ${smaa/=8/=1},$scale $smaa,$smaa $scale,$smaa; do
        ffmpeg -v info -reinit_filter 0 -i color_%d.exr -vf "$chain,showinfo" -f null - 2>log.txt
        expect_equal "$(sed -n 's/.* n: .* s:\([0-9x]*\) .*/\1/p' log.txt | uniq -c | xargs)" '3 48x28 5 40x24'
    done
}

test_the_table_goes_on_from_its_row() {
    render 0 3 48x28
    render 3 3 40x24
    printf 'fov\n40\n40\n40\n40\n40\n' >five.csv
    refused 'ends after 5 rows' -i color_%d.exr -vf fsr2_vulkan=params=five.csv:format=gbrp -f null -
}

test_a_rebuild_that_would_mispair_is_refused() {
    render 0 3 48x28
    render 3 3 40x24
    refused '-reinit_filter 0' -i color_%d.exr -i depth_%d.exr \
        -lavfi smaa_vulkan=inputs=depth:edges=depth:format=gbrp -f null -
    ffmpeg -v error "${kept[@]}" -lavfi smaa_vulkan=inputs=depth:edges=depth:format=gbrp,scale=48:28 \
        "${write[@]}" out.nut
    expect_frames 6 out.nut
}

run_cases "$@"
