#!/bin/sh
# layers.sh FOLDER: fails if a C file in one of FOLDER's layers includes one from a layer above.
set -eu
cd "$1"

find . -name '*.[ch]' -exec awk -v top_down="describe cli dataset batch chain formats ops tensor kernels base" '
    function complain(message) {
        print substr(FILENAME, 3) ":" FNR ": " message
        failed = 1
    }
    BEGIN {
        for (i = split(top_down, names); i > 0; i--)
            depth[names[i]] = i
    }
    FNR == 1 {
        split(FILENAME, path, "/")
        layer = path[2]
        if (!(layer in depth))
            complain("not in a layer: " top_down)
    }
    /^[ \t]*#[ \t]*include/ && layer in depth {
        split($0, quoted, /["<>]/)
        for (i = split(quoted[2], parts, "/") - 1; i > 0; i--)
            if (parts[i] in depth && depth[parts[i]] < depth[layer])
                complain(layer " includes " quoted[2] " from a layer above")
    }
    END { exit failed }' {} + >&2
