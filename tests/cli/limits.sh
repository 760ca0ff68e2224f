# shellcheck shell=bash
# The limits of docs/limits.md: 8K works, and what is past them is refused at little cost.
# SPDX-License-Identifier: LGPL-2.1-or-later

# shellcheck source=tests/common/cli.sh
. "$ROOT/tests/common/cli.sh"

readonly memory_cap=$((1 << 20)) # KiB; most of it is for reading a table that is too long
readonly cpu_cap=20              # seconds

# Thread stacks count as memory, so their number must not depend on the machine.
refused_cheaply() (
    ulimit -t $cpu_cap
    # AddressSanitizer reserves terabytes, and a GPU's driver may reserve much too.
    [[ ${ASAN_OPTIONS:-} || ${DEVICE:-} == gpu ]] || ulimit -d $memory_cap
    LP_NUM_THREADS=1 refused "$1" -filter_complex_threads 1 "${@:2}" -f null -
)

test_8k_works() {
    local picture=color=white:size=7680x4320:duration=0.04,drawbox=x=7000:y=4000:w=600:h=300:t=fill
    local plain
    plain=$(ffmpeg -lavfi $picture,crop=200:100:7200:4100 -f md5 -)

    # The box's inside stays as it is, and its corners are rounded.
    ffmpeg -lavfi "$picture,split[plain][in]; [in]smaa_vulkan,split[out][inside];
        [inside]crop=200:100:7200:4100[crop]" \
        -map '[crop]' -f md5 inside.txt -map '[plain]' -f md5 plain.txt -map '[out]' -f md5 out.txt
    expect_equal "$(<inside.txt)" "$plain"
    ! cmp -s plain.txt out.txt || fail "the picture is unchanged"
}

# Seen from afar, no filter changes colour bars on a still wall.
test_every_filter_writes_8k() {
    local half=3840x2160 whole=7680x4320 graph
    local afar=scale=64:36:flags=area,format=gbrp bars=smptehdbars=size=192x108:duration=0.12,scale=s
    local wall=color=white,scale,format=grayf32,scale=s still=color=black,format=gbrp,scale,format=gbrpf32,scale=s
    local render="$bars=${half}[c];$wall=${half}[d];$still=${half}[m];[c][d][m]"
    need_gpu

    ffmpeg -lavfi $bars=$whole,$afar -c:v ffv1 expected.nut
    for graph in "${render}fsr2_vulkan=inputs=depth+motion:jitter=halton"{,:lookahead=0} \
        "$bars=$half,fsr2_vulkan"{,=lookahead=0} "$bars=${whole}[c];$wall=${whole}[d];[c][d]sss_vulkan=fov=40" \
        "$bars=${half}[c];$wall=${whole}[d];[c][d]dafupsample_vulkan=blur=0.5"; do
        ffmpeg -lavfi "$graph,crop=${whole/x/:},$afar" -c:v ffv1 out.nut
        expect_psnr 30 expected.nut out.nut
    done
}

test_frames_past_the_limit_are_refused() {
    refused_cheaply 16384 -lavfi color=size=16386x64,smaa_vulkan
    refused_cheaply 16384 -lavfi color=size=64x36,fsr2_vulkan=w=16386:h=16386
    refused_cheaply 16384 -lavfi testscene_vulkan=size=16385x8000
    refused_cheaply pixels -lavfi color=size=64x36,fsr2_vulkan=w=16384:h=8194
    refused_cheaply pixels -lavfi testscene_vulkan=size=16384x8194
}

test_lookahead_past_the_limit_is_refused() {
    refused_cheaply "'lookahead' out of range" -lavfi color=size=64x36,fsr2_vulkan=lookahead=100000
}

test_tables_past_the_limit_are_refused() {
    local scene=color=size=64x36,fsr2_vulkan
    { echo frame && seq 1000001; } >table.csv
    refused_cheaply '1000000 rows' -lavfi $scene=params=table.csv
    refused_cheaply 'not UTF-8' -lavfi $scene=params=/dev/zero
    refused_cheaply '3: File too large' -lavfi $scene=params=/dev/fd/3 3< <(yes 0,0 || true)
}

test_exr_files_past_the_limit_are_refused() {
    "$BUILD/tests/tools/exr_write" wide.exr display=0,0,16385,8 Z
    "$BUILD/tests/tools/exr_write" vast.exr display=0,0,16384,8193 Z
    refused_cheaply 16385x8 -f exr_passes -i wide.exr
    refused_cheaply 16384x8193 -f exr_passes -i vast.exr
}

run_cases "$@"
