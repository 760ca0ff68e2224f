# shellcheck shell=bash
# For the scripts in tests/cli that run make. Other tests are using the build, so they use a copy.
#
# SPDX-License-Identifier: LGPL-2.1-or-later

# setting NAME: what configure found
setting() {
    [[ -f $ROOT/build/config.mak ]] || skip "this is not the checkout that was built"
    sed -n "s/^$1 *= *//p" "$ROOT/build/config.mak"
}

need_make() {
    local objects
    objects=$(setting FFMPEG_OBJ) || exit
    [[ -d $objects ]] || skip "this is not the machine that built it"
}

# Into the current folder, with their times, so that make has nothing to do.
copy_sources() {
    local file
    for file in "$ROOT"/* "$ROOT"/.{clang-*,ci}; do
        [[ $file == */build || ! -e $file ]] || cp -pRL "$file" .
    done
}

copy_checkout() {
    copy_sources
    mkdir build
    tar -c -C "$BUILD" --format=posix --anchored --exclude=./{sanitize,fuzz,lint,tests/{work,cache}} . |
        tar -x -C build
    ln -s "$XDG_CACHE_HOME" build/tests/cache
}

# As a user's: with none of the suite's flags, and installing nowhere but under the current folder.
run_make() {
    need_make
    env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u DESTDIR -u AS_FFMPEG make -s PREFIX="$PWD/prefix" "$@"
}
