# `make install` stages under DESTDIR, and what it staged serves Lua and C users once it is moved to PREFIX.
. spec/install/common.sh
prefix=$scratch/prefix

$MAKE -s install PREFIX="$prefix" DESTDIR="$scratch/stage"
test ! -e "$prefix"
mv "$scratch/stage$prefix" "$prefix"
test -z "$(find "$scratch/stage" ! -type d)"

try_installed "$LUA" "$prefix" "$("$LUA" -e 'print(_VERSION:sub(5))')"
sh spec/install/exports.sh "$prefix/lib/libvoxelpath.so"

cd "$scratch"
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
cc "$checkout/examples/embed.c" $(pkg-config --cflags --libs voxelpath) -o shared
LD_LIBRARY_PATH="$prefix/lib" ./shared >/dev/null
cc -static "$checkout/examples/embed.c" $(pkg-config --static --cflags --libs voxelpath) -o static
./static >/dev/null
echo '#include <voxelpath.h>' | c++ -Wall -Wextra -Werror -fsyntax-only -x c++ $(pkg-config --cflags voxelpath) -
echo "make install works for Lua, the command, C and C++"
