#!/bin/sh
# SPDX-License-Identifier: MIT
# usage: embed.sh NAME FILE...
# Prints a C array with the text of the files, less their imports, which take one line each.
set -eu
name=$1
shift
text=$(sed '/^import .*;$/d' "$@")
bytes=$(printf '%s\n' "$text" | od -A n -v -t u1)
echo "const unsigned char ${name}[] = {"
echo "$bytes" | sed 's/[0-9][0-9]*/&,/g'
echo "0};"
