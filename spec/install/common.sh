# Shared by the checks of an installed copy, which must work with nothing from the checkout.
set -eu
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset LUA_PATH LUA_CPATH

# Usage: try_installed LUA PREFIX VERSION
try_installed() (
  diff -r "$checkout/lua/voxelpath" "$2/share/lua/$3/voxelpath"
  cd "$(mktemp -d "$scratch/user.XXXXXX")"
  cp "$checkout/examples/first_path.lua" .
  LUA_PATH="$2/share/lua/$3/?.lua;$2/share/lua/$3/?/init.lua;;" LUA_CPATH="$2/lib/lua/$3/?.so;;" \
    "$1" first_path.lua >/dev/null

  printf 'type octile\nheight 1\nwidth 4\nmap\n....\n' >strip.map
  "$2/bin/voxelpath" path strip.map --from 0,1,0 --to 3,1,0 --json | grep -q '"cost": *3[,.}]'
  "$2/bin/voxelpath" view strip.map -o strip.html >/dev/null
  test -s strip.html
)
