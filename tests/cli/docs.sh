# shellcheck shell=bash
# The manual is true: its commands run, with a case for each page, and its option tables are those
# of -h. docs/testing.md says how a command is shortened, and which are left to other tests.
# SPDX-License-Identifier: LGPL-2.1-or-later

# shellcheck source=tests/common/cli.sh
. "$ROOT/tests/common/cli.sh"
# shellcheck source=tests/common/checkout.sh
. "$ROOT/tests/common/checkout.sh"
# shellcheck source=tests/common/slurm.sh
. "$ROOT/tests/common/slurm.sh"

readonly inputs=$PWD/inputs goals_made=$PWD/goals.txt blender=${BLENDER:-blender}
# The pictures that training needs. They travel with build/ to a GPU that has no network.
readonly library=$XDG_CACHE_HOME/library.zip

# Files under each name that the manual reads.
make_inputs() {
    local n name write=$BUILD/tests/tools/exr_write
    for n in 0001 0002 0003; do
        "$write" shot_$n.exr size=64,36 View.{Combined.{R,G,B},Combined.A=1,Depth.Z=2} \
            View.{Vector.{X,Y,Z,W}=0,IndexOB.X=1,DiffCol.{R,G,B}=0.5}
        "$write" color_$n.exr size=64,36 {R,G,B}=0.5
        "$write" depth_$n.exr size=64,36 {R,G,B}=2
        "$write" motion_$n.exr size=64,36 {R,G,B}=0
        cp motion_$n.exr vector_$n.exr
        for name in shot color depth motion; do cp ${name}_$n.exr $name.$n.exr; done
    done
    printf '%s\n' fov 40 41 42 >camera.csv
    mkdir shots FOLDER
    ffmpeg -f lavfi -i testsrc2=size=256x144:duration=0.12 -c:v libx264 capture.mp4 \
        -s 64x36 mask_%04d.png shots/%d.png
    cp capture.mp4 in.mp4

    type -P "$blender" >/dev/null || return 0
    "$blender" -b --factory-startup --python-exit-code 1 -P "$ROOT/tests/blender/courtyard.py" \
        --python-expr "import bpy; s = bpy.context.scene; s.cycles.samples = 1
s.render.resolution_x, s.render.resolution_y = 128, 80
bpy.ops.wm.save_as_mainfile(filepath='$PWD/FOLDER/courtyard.blend')
s.frame_end = 3
bpy.ops.wm.save_as_mainfile(filepath='$PWD/scene.blend')" >blender.txt
}

# What .ci/run and the slow tests run, word for word. .ci/run may add settings that narrow a goal.
runs_elsewhere() {
    local package line
    if [[ $1 == 'sudo apt-get install '* ]]; then
        for package in ${1#*install }; do
            sed -n '/^packages=(/,/)/p' "$ROOT/.ci/run" | tr '( )' '\n' | grep -qxF -- "$package" ||
                fail ".ci/run does not install $package"
        done
        return 0
    fi
    while read -r line; do
        [[ $line != "$1" && $line != "$1 "[A-Z]*=* ]] || return 0
    done < <(sed -n 's/; then$//; s/.*step count_[a-z]* //p' "$ROOT/.ci/run")
    grep -qxF -- "    $1" "$ROOT"/tests/cli/{install,demo}.sh
}

need_torch() {
    [[ ${TORCH_PYTHON:-} ]] || skip "TORCH_PYTHON is not set"
}

# Lavapipe beside a GPU, or a copy of it beside itself.
add_second_device() {
    local driver
    unset VK_LOADER_DRIVERS_DISABLE
    [[ ${DEVICE:-} != gpu && -f ${VK_DRIVER_FILES:-} ]] || return 0
    driver=$(sed -n 's/.*"library_path": *"\([^"]*\)".*/\1/p' "$VK_DRIVER_FILES")
    [[ -f $driver ]] || return 0
    cp "$driver" second.so
    sed "s|$driver|./second.so|" "$VK_DRIVER_FILES" >second.json
    VK_DRIVER_FILES+=:$PWD/second.json
}

# check_needs COMMAND: skips if this machine cannot run it
check_needs() {
    case $1 in
    *DEVICE=gpu* | *' -hwaccel '* | */plot.py* | */train_lookahead.py* | */train_refiner.py* | \
        'make bench' | 'make bench '* | 'make bench-'[cs]* | 'build/tests/bench -'[^l]*) need_gpu ;;
    esac
    case $1 in
    'make format') need clang-format ;;&
    'make dist') [[ -e $BUILD/lib/deps ]] || skip "it needs the libraries of conda-forge" ;;&
    make* | cc\ *) need_make ;;
    blender* | *render/* | tests/blender/*) need "$blender" ;;
    *tools/train/*) need_torch ;;&
    */pictures.py*) grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release || skip "it needs Debian 12" ;;
    *library.zip*) [[ -s $library ]] || skip "pictures.py has not run" ;;
    *--slurm*) need_slurm ;;
    ffpost-farm*)
        need parallel
        add_second_device
        ffmpeg -init_hw_device vulkan:1 -f lavfi -i color -frames:v 1 -f null - 2>/dev/null ||
            skip "it needs two Vulkan devices"
        ;;
    esac
}

# The last case of the first C test that a goal takes in.
one_case() {
    local files=("tests/check/$1"*.c)
    [[ -e ${files[0]} ]] || return 0
    sed -n 's/^TEST(\(.*\))$/\1/p' "${files[0]}" | tail -n 1
}

# The programs that the manual names. Each is the real one, told to do little.
# shellcheck disable=SC2317 # the commands call these
define_programs() {
    build/ffprobe() { ffprobe "$@"; }
    build/ffmpeg() { ffmpeg "$@"; }
    ffmpeg() { program ffmpeg -nostdin -y -xerror -abort_on empty_output "$@"; }
    blender() { command "$blender" --python-exit-code 1 "$@"; }
    build/tests/bench() { command build/tests/bench -t 0.01 "$@"; }
    # shellcheck disable=SC2086 # a list of words, from make sanitize
    cc() { command cc ${EXTRA_LDFLAGS:-} "$@"; }

    ffpost-farm() (
        if [[ $* == *--slurm* ]]; then start_slurm; else add_second_device; fi
        rm -rf 4k
        command python3 tools/farm.py "$@"
        expect_equal "$(probe 4k/shot.%04d.exr width,nb_read_frames)" '128 3'
    )

    python3() {
        local short=(--steps 2)
        case $1 in
        */pictures.py)
            "$TORCH_PYTHON" "$@"
            cp library.zip "$library"
            return
            ;;
        */train_upscaler.py) short+=(--classifier-steps 2 --reels 1) ;;
        */train_flow.py) short+=(--shots 2) ;;
        tools/train/*) ;;
        *)
            command python3 "$@"
            return
            ;;
        esac
        [[ ! -s $library ]] || cp "$library" library.zip
        "$TORCH_PYTHON" "$@" "${short[@]}"
        if cmp -s "${!#}" "$ROOT/${!#}"; then fail "${!#} was not written"; fi
        copy_sources # later commands want the real weights
    }

    make() {
        local goal cases=''
        for goal; do
            case $goal in
            check | check-*) goal=${goal#check} && cases+=" $(one_case "${goal#-}")" ;;
            fate) set -- FATE=fate-smaa-high "$@" ;;
            esac
        done
        if [[ $1 == *clean ]]; then # later commands want the build
            (mkdir "$1" && cd "$1" && copy_checkout && run_make "$1" && [[ ! -e build/ffmpeg ]])
            return
        fi
        XZ_OPT=-0 run_make CASE="$cases" JOBS=1 LINT_FILES='tools/farm.py tools/print_shader.c' \
            ROWS=smaa-high-1080p BENCH_FLAGS='-q -t 0.01' FRAMES=3 ROUNDS=1 SIZE=320x180 "$@"
    }
}

# shellcheck disable=SC2016 # the manual's own text
shortened() {
    sed -E 's/testscene_vulkan=/&size=64x36:/g; s/([=:]frames)=[0-9]+/\1=3/g
        s/duration=[0-9]+/duration=0.1/g; s/w=3840:h=2160/w=256:h=144/g
        s/size=1280x720/size=128x72/g; s/\$HOME/$PWD/g' <<<"$1"
}

# run_command PLACE COMMAND
run_command() {
    local reason status=0
    if runs_elsewhere "$2" || grep -qsxF -- "$2" "$goals_made"; then return; fi
    [[ $2 != make* || $2 == 'make install'* ]] || echo "$2" >>"$goals_made"
    reason=$(check_needs "$2" 2>&1) || status=$?
    if ((status == skip_status)); then
        echo "SKIP $1 ${2%%$'\n'*}: ${reason##*  }"
        return
    fi
    echo "    $1 ${2%%$'\n'*}"
    # The layers write into the output of a program, where only ffmpeg() takes it out again.
    if [[ $2 =~ ^(build/)?ff(mpeg|probe)\  ]]; then
        export VK_INSTANCE_LAYERS=$layers
    else
        export VK_INSTANCE_LAYERS=''
    fi
    eval "$(shortened "$2")" </dev/null >output.txt
}

# run_page FILE: in a copy of the checkout, with the inputs
run_page() {
    local line kind text command='' layers=${VK_INSTANCE_LAYERS:-}
    [[ -d $inputs ]] || (mkdir "$inputs" && cd "$inputs" && make_inputs)
    copy_checkout
    cp -R "$inputs"/. .
    define_programs
    trap 'tail -n 20 output.txt; fail "status $? from $BASH_COMMAND"' ERR

    awk -f "$ROOT/tests/common/manual.awk" "$1" >steps
    while read -rd '' line && read -rd '' kind && IFS= read -rd '' text; do
        case $kind in
        block)
            command+=$text$'\n'
            if [[ $text == *\\ ]] || ! bash -n <<<"$command" 2>/dev/null; then continue; fi
            command=$(sed -E 's/(^| +)# .*//' <<<"$command")
            [[ ! $command ]] || run_command "${1##*/}:$line" "$command"
            command=''
            ;;
        inline) run_command "${1##*/}:$line" "$text" ;;
        *) printf '%s\n' "$text" >>"$kind" ;;
        esac
    done <steps
    [[ ! $command ]] || fail "a command does not end: $command"
    rm -rf build
}

for page in "$ROOT"/*.md "$ROOT"/docs/*.md; do
    eval "test_page_$(basename "$page" .md)() { run_page ${page@Q}; }"
done

# shellcheck disable=SC2016 # Markdown
test_no_command_escapes() {
    printf '%s\n' 'Run `make a`, or `A=1' 'tools/b -c`, with `-d e`.' '```sh' f '```' '```' 'g h' \
        'A message' '```' '```c i.c' 'int j;' '```' >page.md
    expect_equal "$(awk -f "$ROOT/tests/common/manual.awk" page.md | tr '\0' '|')" \
        '1|inline|make a|2|inline|A=1 tools/b -c|4|block|f|7|block|g h|11|i.c|int j;|'
    runs_elsewhere 'make check'
    if runs_elsewhere 'make check V=1' || runs_elsewhere 'make che'; then fail "it was left out"; fi
}

write_tables() {
    "$ROOT/tools/option_tables.py" "$BUILD/ffmpeg" docs/*.md
}

test_the_option_tables_are_current() {
    local file
    need python3
    mkdir docs
    cp "$ROOT"/docs/*.md docs
    sed -i '/^| .sharpness. (T)/d' docs/fsr2.md # so the comparison shows that they were written
    write_tables
    for file in docs/*.md; do
        diff "$ROOT/$file" "$file" || fail "$file is out of date: run make option-tables"
    done
    for file in "$ROOT"/libavfilter_ext/v*_vulkan.c; do
        file=${file##*/}
        grep -q "^<!-- options filter=$(basename "${file#*_}" .c) " docs/*.md
    done

    sed -i 's/^\(<!-- options .*\) check /\1 /' docs/fsr2.md
    if write_tables 2>errors.txt; then fail "an option that no table has passed"; fi
    expect_text 'has check, which no table has' errors.txt
}

run_cases "$@"
