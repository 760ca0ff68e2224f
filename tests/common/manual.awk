# Prints what a page of the manual tells its reader to do, as NUL-separated triples: the line's
# number, a kind, and the text. The kind is "block" for a line of an sh block, "inline" for a
# command in backquotes, and a file's name for a line of a block whose fence gives one.
#
# SPDX-License-Identifier: LGPL-2.1-or-later

function found(kind, text) {
    printf "%d%c%s%c%s%c", FNR, 0, kind, 0, text, 0
}

# Settings, then a word in lower case or a path, then an argument.
function is_command(text) {
    return text ~ /^([A-Z_]+=[^ ]* )*[a-z.][a-z0-9_.\/-]* [-A-Za-z]/ && text != "out of memory"
}

/^ *```/ {
    fenced = !fenced
    sub(/^ *```/, "")
    language = $1
    file = $2
    next
}

fenced {
    if (file)
        found(file, $0)
    else if (language == "sh" || (language != "c" && is_command($0)))
        found("block", $0)
    next
}

# Backquotes may span lines.
{
    nb_parts = split(open $0, parts, "`")
    for (n = 2; n < nb_parts; n += 2)
        if (is_command(parts[n]))
            found("inline", parts[n])
    open = nb_parts && nb_parts % 2 == 0 ? "`" parts[nb_parts] " " : ""
}
