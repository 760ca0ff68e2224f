# shellcheck shell=bash
# The table of params=, as scripts and spreadsheets save it.
#
# SPDX-License-Identifier: LGPL-2.1-or-later

# shellcheck source=tests/common/cli.sh
. "$ROOT/tests/common/cli.sh"

# Without metadata, so that all jitter comes from the table or the options.
scene="testscene_vulkan=size=64x36:frames=3:outputs=color+depth+motion:jitter=halton[c][d][m];\
[c]metadata=delete[C];[d]metadata=delete[D];[m]metadata=delete[M];\
[C][D][M]fsr2_vulkan=inputs=depth+motion:lookahead=0:format=gbrpf32le"
clean='frame,jitter_x,jitter_y,reset\n1,0,-0.125,0\n2,-0.25,0.125,0\n3,0.25,-0.375,1\n'

# result TABLE [OPTIONS]: a checksum of the frames; TABLE has printf's escapes
result() {
    printf %b "$1" >table.csv
    ffmpeg -v error -lavfi "$scene:params=table.csv${2:-}" -f md5 -
}

# table_refused TEXT TABLE
table_refused() {
    printf %b "$2" >table.csv
    refused "$1" -lavfi "$scene:params=table.csv" -f null -
}

test_every_spelling_gives_the_same_frames() {
    local expected table
    expected=$(result "$clean")
    [[ $expected == MD5=* && $expected != "$(result "${clean/0.125/0.2}")" ]]
    [[ $expected != "$(result "${clean/375,1/375,0}")" ]]
    for table in \
        'Frame;Jitter X;JITTER_Y;Reset\r\n1;0;-0,125;FALSE\r\n2;-0,25;0,125;\r\n3;0,25;-0,375;TRUE\r\n;;;\r\n' \
        '\xef\xbb\xbfreset\tjitter_y\tjitter_x\n\t-.125\t0\n\n0\t1.25E-01\t-0.25\n1\t-0.375\t+0.25' \
        'Jitter of frame 1 to 3\n\n  jitter_x   jitter_y reset\n 0 -0.125 0\n -0.25  0.125 0\n 0.25 -0.375 1\n' \
        'Exposure,,,\r"frame","jitter_x","jitter_y","reset",\r"103","0,25","-0,375","1",\r101,0,"-0,125",0\r102,"-0,25","0,125",0\r' \
        '# frame jitter_x jitter_y reset\n0.0e+00 0 -0.125 0.0\n# a note\n1.0 -0.25 0.125 0.0\n2.0 0.25 -0.375 1.0\n3.0 0 0 0\n'; do
        expect_equal "$(result "$table")" "$expected"
    done
}

test_an_option_wins_over_the_table_and_that_over_metadata() {
    local table='jitter_x,jitter_y\n0.1,0.2\n0.1,0.2\n0.1,0.2\n' expected
    expected=$(result "$table")
    expect_equal "$(result "${table//0.1/0.4}" :jitter_x=0.1)" "$expected"
    scene=${scene//metadata=delete/null}
    expect_equal "$(result "$table")" "$expected"
}

test_a_table_may_come_from_a_pipe() {
    expect_equal "$(ffmpeg -v error -lavfi "$scene:params=/dev/fd/3" -f md5 - 3< <(printf %b "$clean"))" \
        "$(result "$clean")"
}

test_a_bad_command_leaves_no_trace() {
    local expected commands="0.03 fsr2_vulkan reprojection 1|2|3; 0.06 fsr2_vulkan sharpness 1"
    scene=${scene/"[C]"/",sendcmd=f=commands.txt[C]"}
    echo "${commands#*;}" >commands.txt
    expected=$(result "$clean")
    echo "$commands" >commands.txt
    expect_equal "$(result "$clean" 2>errors.txt)" "$expected"
    expect_equal "$(grep -c 'takes 16 numbers\|repeated' errors.txt)" 1
}

test_faults_name_their_line() {
    table_refused "line 2: unknown column 'jiter_y'" 'Shot 12\nframe,jitter_x,jiter_y\n1,0,0\n'
    table_refused "line 3: '0.2x' is not a number" "${clean/-0.25/0.2x}"
    table_refused "line 2: 'nan' is not a number" 'fov\nnan\n'
    table_refused 'line 2: 400 is out of range for fov' 'fov\n400\n'
    table_refused 'line 3: no value for jitter_x' "${clean/-0.25/}"
    table_refused "line 3: '7' is in a column" "${clean/0.125,0\\n3/0.125,0,7\\n3}"
    table_refused 'line 4: the row of frame 3 is missing' "${clean/3,0.25/4,0.25}"
    table_refused 'line 4: frame 2 is on line 3 too' "${clean/3,0.25/2,0.25}"
    table_refused 'line 3: the table ends after 2 rows' 'fov\n40\n40\n'
    table_refused 'ambiguous' 'near;far\n0,1;1.000\n'
    table_refused 'there twice' 'fov,FOV\n40,40\n'
    table_refused 'no rows' 'fov\n'
    table_refused 'no header' '1,0.25,0.25\n'
    table_refused 'not UTF-8' '\xff\xfef\0o\0v\0'
    refused 'absent.csv: No such file' -lavfi "$scene:params=absent.csv" -f null -
}

test_too_many_rows_are_refused() {
    { echo frame && seq 1000001; } >table.csv
    refused 'more than 1000000 rows' -lavfi "$scene:params=table.csv" -f null -
}

run_cases "$@"
