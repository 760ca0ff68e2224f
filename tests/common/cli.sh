# shellcheck shell=bash
# The library of the scripts in tests/cli. A script sources it, defines functions named test_*,
# and ends with: run_cases "$@". Each case runs in an empty folder, and any failing command ends it.
#
# SPDX-License-Identifier: LGPL-2.1-or-later

readonly command_time_limit=300 # seconds; reached only by a hang
readonly skip_status=77

# The validation layers announce their log file on stdout, amid the program's own output.
own_output() {
    timeout --foreground $command_time_limit "$@" | sed -z 's|Validation Layer Info - Logging[^\n]*\n||g'
}

program() {
    own_output "$BUILD/$1" -hide_banner -v warning "${@:2}"
}

ffmpeg() {
    program ffmpeg -nostdin -y "$@"
}

ffprobe() {
    program ffprobe "$@"
}

# Names the line of the case that led here.
fail() {
    local depth=1
    while [[ ${FUNCNAME[depth]:-test_} != test_* ]]; do ((depth++)); done
    echo "    ${0##*/}:${BASH_LINENO[depth - 1]}: $*" >&2
    exit 1
}

skip() {
    echo "    $*" >&2
    exit $skip_status
}

# need PROGRAM
need() {
    type -P "$1" >/dev/null || skip "$1 is not installed"
}

need_gpu() {
    [[ ${DEVICE:-} == gpu ]] || skip "it needs DEVICE=gpu"
}

# expect_equal ACTUAL EXPECTED
expect_equal() {
    [[ $1 == "$2" ]] || fail "got '$1', expected '$2'"
}

# expect_text TEXT FILE
expect_text() {
    grep -qF -- "$1" "$2" || fail "no '$1' in: $(<"$2")"
}

# expect_psnr DB FILE FILE: as many frames, and each within DB of the other file's
expect_psnr() {
    "$BUILD/tests/tools/compare" "$@"
}

# refused TEXT FFMPEG-ARGUMENTS...: ffmpeg exits with an error of its own accord, and the first
# line that it logs as an error, and no other, has TEXT. The errors stay in errors.txt.
refused() {
    local text=$1 status=0
    shift
    ffmpeg -v error "$@" 2>errors.txt || status=$?
    # 124 is timeout's; 129 to 143 are signals
    if ((status == 0 || status == 124 || (status > 128 && status < 144))); then
        fail "status $status, expected an error with '$text': $(<errors.txt)"
    fi
    [[ $(grep -nF -- "$text" errors.txt | cut -d: -f1) == 1 ]] ||
        fail "expected '$text' in the first line alone: $(<errors.txt)"
}

# probe FILE FIELD[,FIELD...] [STREAM]: the stream's fields in the order asked for, joined by spaces
probe() {
    local info field values=()
    info=$(ffprobe -count_frames -select_streams "${3:-v:0}" -show_entries "stream=$2" \
        -of default=noprint_wrappers=1 "$1")
    for field in ${2//,/ }; do
        values+=("$(sed -n "s/^$field=//p" <<<"$info")")
    done
    echo "${values[*]}"
}

# run_cases [PATTERN...]
run_cases() {
    local name pattern selected start verdict status=0
    for name in $(compgen -A function test_); do
        name=${name#test_}
        selected=$(($# == 0))
        for pattern; do
            # shellcheck disable=SC2053 # a pattern on purpose
            [[ $name != $pattern ]] || selected=1
        done
        ((selected)) || continue

        start=$SECONDS
        (
            set -eEu -o pipefail
            trap 'fail "status $? from $BASH_COMMAND"' ERR
            mkdir "$name"
            cd "$name"
            "test_$name"
        )
        case $? in
        0) verdict=PASS ;;
        "$skip_status") verdict=SKIP ;;
        *) verdict=FAIL status=1 ;;
        esac
        echo "$verdict $name ($((SECONDS - start)) s)"
    done
    return $status
}
