#!/usr/bin/env bash
# The test runner can fail: on a hazard that only the validation layers see, on a failed check,
# on a crash, and on a test with no cases.
#
# SPDX-License-Identifier: LGPL-2.1-or-later

# shellcheck source=tests/common/cli.sh
. "$ROOT/tests/common/cli.sh"

# runner_fails SUMMARY SCRIPT: the closing line of a run whose one test is this script
runner_fails() {
    mkdir -p build/tests/check
    printf '#!/bin/sh\n%s\n' "$2" >build/tests/check/bad
    chmod +x build/tests/check/bad
    if BUILD=build CASE='' "$ROOT/tests/run.sh" check-bad >log.txt; then
        fail "the runner passed: $(<log.txt)"
    fi
    expect_equal "$(tail -n 1 log.txt)" "$1"
}

test_synchronisation_hazard() {
    [[ ${VALIDATE:-1} != 0 ]] || skip "the validation layers are off"
    runner_fails '1 passed, 1 failed' "'$BUILD/tests/tools/hazard' && echo 'PASS hazard'"
    expect_text WRITE_AFTER_WRITE log.txt
}

test_failed_case() {
    runner_fails '1 passed, 1 failed' 'echo "PASS a"; echo "FAIL b"; exit 1'
}

test_crash() {
    runner_fails '1 passed, 1 failed' 'echo "PASS a"; kill -KILL $$'
}

test_no_case() {
    runner_fails '0 passed, 1 failed' true
    if BUILD=build CASE=typo "$ROOT/tests/run.sh" check-bad >log.txt; then fail "no match passed"; fi
}

run_cases "$@"
