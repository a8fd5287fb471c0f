#!/bin/sh
# layers.sh FOLDER: fails if a C file in one of FOLDER's layers includes one from a layer above,
# or if files include each other in a circle. NAME.c and NAME.h count as one file.
set -eu
cd "$1"
layers="base io kernels tensor codecs engine steps chain items batch api jobs cli"

# shellcheck disable=SC2046 # no source has a space in its name
awk -v layers="$layers" '
    function complain(place, message) {
        print place ": " message
        failed = 1
    }
    function unit_of(file) {
        sub(/\.[ch]$/, "", file)
        return file
    }
    # Such a header holds loops that a family compiles again for each CPU, and is part of it.
    function is_template(unit) {
        return unit ~ /^kernels\// && !(("./" unit ".c") in exists)
    }
    # Depth first. way[] holds the units that lead here, and depth[] their places in it.
    function visit(unit, steps,    i, target, circle, step) {
        way[depth[unit] = steps] = unit
        for (i = 1; i <= include_count[unit]; i++) {
            target = included[unit, i]
            if (!(target in depth)) {
                visit(target, steps + 1)
            } else if (!(target in done)) {
                circle = unit
                for (step = depth[target]; step <= steps; step++)
                    circle = circle " -> " way[step]
                complain(place_of[unit, target], "a circle of includes: " circle)
            }
        }
        done[unit]
    }
    BEGIN {
        for (i = split(layers, names); i > 0; i--)
            height[names[i]] = i
        for (i = 1; i < ARGC; i++)
            exists[ARGV[i]]
    }
    FNR == 1 {
        file = substr(FILENAME, 3)
        units[++unit_count] = unit = unit_of(file)
        split(file, parts, "/")
        layer = parts[1]
        if (!(layer in height))
            complain(file ":1", "not in a layer: " layers)
    }
    /^[ \t]*#[ \t]*include/ && layer in height {
        place = file ":" FNR
        split($0, quoted, /["<>]/)
        header = quoted[2]
        split(header, parts, "/")
        target = unit_of(header)
        if (!(parts[1] in height)) {
            if (/include[ \t]*"/ && header !~ /^imgpre[a-z_]*\.h$/)
                complain(place, "name " header " by its whole path, from its layer down")
        } else if (height[parts[1]] > height[layer]) {
            complain(place, layer " includes " header " from a layer above")
        } else if (target == unit || file ~ /\.c$/ && is_template(target)) {
            next
        } else if (!((unit, target) in place_of)) {
            included[unit, ++include_count[unit]] = target
            place_of[unit, target] = place
        }
    }
    END {
        for (i = 1; i <= unit_count; i++)
            if (!(units[i] in depth))
                visit(units[i], 1)
        exit failed
    }' $(find . -name '*.[ch]' | LC_ALL=C sort) >&2
