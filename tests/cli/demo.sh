#!/usr/bin/env bash
# make demo, and the README's picture.
#
# SPDX-License-Identifier: LGPL-2.1-or-later

# shellcheck source=tests/common/cli.sh
. "$ROOT/tests/common/cli.sh"
# shellcheck source=tests/common/checkout.sh
. "$ROOT/tests/common/checkout.sh"

make() {
    run_make "$@" >said.txt
}

# panel_psnr COLUMN ROW: whole dB of that panel against the truth
panel_psnr() {
    ffmpeg -v info -i build/demo.png -f null - -lavfi "split[a][b];
        [a]crop=iw/2:ih/2:$1*iw/2:$2*ih/2[panel]; [b]crop=iw/2:ih/2:iw/2:ih/2[truth];
        [panel][truth]psnr" 2>&1 | sed -n 's/.*PSNR.* average:\([0-9]*\).*/\1/p'
}

test_each_panel_is_nearer_to_the_truth() {
    local input lanczos fsr2
    need_make
    copy_checkout
    make demo
    expect_text build/demo.png said.txt
    expect_equal "$(probe build/demo.png width,height)" "1280 720"

    input=$(panel_psnr 0 0) lanczos=$(panel_psnr 1 0) fsr2=$(panel_psnr 0 1)
    echo "    input $input dB, lanczos $lanczos dB, fsr2 $fsr2 dB"
    ((input < lanczos && lanczos + 2 <= fsr2)) || fail "the panels are out of order"

    rm docs/images/before_after.png
    make demo-picture
    expect_equal "$(probe docs/images/before_after.png width,height)" "880 300"
}

run_cases "$@"
