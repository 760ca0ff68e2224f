#!/usr/bin/env bash
# Runs tests that are built already, under the Vulkan validation layers, and counts their cases.
# It needs only tests/, fate_refs/ and the programs in the build folder.
#
#   tests/run.sh [check-NAME | cli-NAME | fate-NAME]...      (default: all)
#
# docs/testing.md explains the variables: CASE, DEVICE, VALIDATE, JOBS, V, GEN and BUILD.
#
# SPDX-License-Identifier: LGPL-2.1-or-later
set -u -o pipefail
shopt -s nullglob

ROOT=$(cd "$(dirname "$0")/.." && pwd)
BUILD=$(cd "${BUILD:-$ROOT/build}" && pwd) || exit 2
export ROOT BUILD LC_ALL=C XDG_CACHE_HOME=$BUILD/tests/cache
readonly work=$BUILD/tests/work
readonly time_limit=900 # seconds for one test; reached only by a hang

choose_driver() {
    case ${DEVICE:-lavapipe} in
    lavapipe)
        if [[ ${LAVAPIPE_ICD:-} ]]; then
            export VK_DRIVER_FILES=$LAVAPIPE_ICD
        else
            export VK_LOADER_DRIVERS_SELECT='*lvp*'
        fi
        ;;
    gpu) export VK_LOADER_DRIVERS_DISABLE='*lvp*' ;;
    *)
        echo "DEVICE=$DEVICE is unknown: use lavapipe or gpu" >&2
        exit 2
        ;;
    esac
}

# The layers report on stdout, which a test may pipe elsewhere, and truncate a log file for each
# new instance. So they write to descriptor 9, a pipe.
enable_validation() {
    export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
    export VK_KHRONOS_VALIDATION_LOG_FILENAME=/dev/fd/9
    export VK_KHRONOS_VALIDATION_REPORT_FLAGS=error,warn
    export VK_KHRONOS_VALIDATION_VALIDATE_SYNC=true
    export VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC=true
}

all_tests() {
    local file
    for file in "$ROOT"/tests/check/*.c; do echo "check-$(basename "$file" .c)"; done
    for file in "$ROOT"/tests/cli/*.sh; do echo "cli-$(basename "$file" .sh)"; done
    for file in "$BUILD"/tests/fate/*.case; do echo "fate-$(basename "$file" .case)"; done
}

# Leaves work/NAME.log, in which each case has a line that starts with PASS, FAIL or SKIP.
run_test() {
    local name=$1 log=$work/$1.log vulkan_log=$work/$1.vulkan command patterns status
    case $name in
    check-*) command=("$BUILD/tests/check/${name#check-}") ;;
    cli-*) command=(bash "$ROOT/tests/cli/${name#cli-}.sh") ;;
    fate-*) command=(bash "$ROOT/tests/fate.sh" "${name#fate-}") ;;
    *) command=(echo "no such test") ;;
    esac
    read -r -a patterns <<<"${CASE:-}"

    rm -rf "${work:?}/$name"
    mkdir -p "$work/$name"
    (cd "$work/$name" && timeout --foreground $time_limit "${command[@]}" "${patterns[@]}" || exit) \
        9>&1 </dev/null >"$log" 2>&1 | cat >"$vulkan_log"
    status=$?

    if ((status > 1)) || { ((status)) && ! grep -q '^FAIL ' "$log"; }; then
        echo "FAIL the test ended with status $status" >>"$log"
    elif [[ ! ${CASE:-} ]] && ! grep -qE '^(PASS|FAIL|SKIP) ' "$log"; then
        echo "FAIL no case ran" >>"$log"
    fi
    if [[ -s $vulkan_log ]]; then
        head -n 12 "$vulkan_log" >>"$log"
        echo "FAIL the validation layers reported; all of it is in $vulkan_log" >>"$log"
    fi
}

count() {
    local word=$1
    shift
    cat "$@" | grep -c "^$word "
}

report() {
    local name=$1 log=$work/$1.log start=$SECONDS verdict=ok details
    run_test "$name"
    if grep -q '^FAIL ' "$log"; then
        verdict=FAILED
        details=$(grep -v '^PASS ' "$log")
    else
        details=$(grep '^SKIP ' "$log")
        rm -rf "${work:?}/$name"
    fi
    [[ ${V:-0} == 0 ]] || details=$(<"$log")
    printf '%-6s %-36s %3d passed %4d s\n%s' $verdict "$name" "$(count PASS "$log")" \
        $((SECONDS - start)) "${details:+$details$'\n'}"
}

choose_driver
[[ ${VALIDATE:-1} == 0 ]] || enable_validation
mkdir -p "$work" "$XDG_CACHE_HOME"

names=("$@")
((${#names[@]})) || mapfile -t names < <(all_tests)
logs=(/dev/null)
for name in "${names[@]}"; do
    while (($(jobs -rp | wc -l) >= ${JOBS:-$(nproc)})); do wait -n; done
    report "$name" &
    logs+=("$work/$name.log")
done
wait

passed=$(count PASS "${logs[@]}")
failed=$(count FAIL "${logs[@]}")
skipped=$(count SKIP "${logs[@]}")
((skipped == 0)) || echo "$skipped skipped"
echo "$passed passed, $failed failed"
((passed && !failed))
