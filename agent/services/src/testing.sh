#!/bin/sh
# Stands in for a system program in tests: records its arguments and input, and prints an answer.
{
    for argument in "$@"; do printf '%s\0' "$argument"; done
    cat
} >"$0.partial"
cat "$0.partial" >>"$0.all"
mv "$0.partial" "$0.given"
cat "$0.answer"
