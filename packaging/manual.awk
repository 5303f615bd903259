# Turns a text of --help into a section of a manual page, named `heading`. In such a text a line that ends with
# a colon leads a list, an indented line with a gap is an entry of it, and any other indented line is an example.

function escape(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    while (sub(/`/, "\\fB", text))
        sub(/`/, "\\fR", text)
    gsub(/'/, "\\(aq", text)
    sub(/^ +/, "", text)
    return "\\&" text
}

function enter(next_block) {
    if (block == next_block)
        return
    if (block == "example")
        print ".EE\n.RE"
    if (block == "usage" && heading == "SYNOPSIS")
        print ".SH DESCRIPTION"
    else if (next_block == "example")
        print ".PP\n.RS 4\n.EX"
    else if (next_block == "prose" && block != "title")
        print ".PP"
    block = next_block
}

function entry(name, description) {
    enter("list")
    print ".TP\n\\fB" escape(name) "\\fR"
    if (description != "")
        print escape(description)
}

BEGIN { print ".SH " heading }
END { enter("") }

sub(/^Usage: /, "") || (block == "usage" && /^ /) {
    enter("usage")
    print "\\fB" escape($0) "\\fR\n.br"
    next
}
/^$/ { enter("gap"); next }
/^[^ ].*:$/ && block == "gap" { enter("title"); sub(/:$/, ""); print ".SS " escape($0); next }
/^[^ ]/ { enter("prose"); print escape($0); next }
/^        / && block == "list" { print escape($0); next }
match($0, /[^ ]  +[^ ]/) { entry(substr($0, 1, RSTART), substr($0, RSTART + RLENGTH - 1)); next }
/^  -/ { entry($0, ""); next }
{ enter("example"); print escape($0) }
