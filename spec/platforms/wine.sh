# Usage: wine.sh HOST_FOLDER SPEC...
# LuaRocks, set up for MinGW, installs the rock on wine's drive C:. Everything else is run there by LuaJIT for Windows.
. spec/install/common.sh
. spec/install/luarocks.sh
host=$1
shift

# Without those two libraries, wine does not offer to download Mono and Gecko.
export WINEPREFIX="$scratch/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
unset DISPLAY
drive=$WINEPREFIX/drive_c
mkdir "$WINEPREFIX"
wineserver -p
trap 'wineserver -k; wineserver -w; rm -rf "$scratch"' EXIT
wineboot --init >"$scratch/log" 2>&1 || { cat "$scratch/log"; exit 1; }

LUAROCKS_CROSS_COMPILING=1 offline_luarocks --lua-version=5.1 --tree="$drive/rocks" make <<END
platforms = { "windows", "win32", "mingw32" }
wrapper_suffix = "" -- the command's wrapper is made by the Unix side of LuaRocks
variables = {
  MAKE = "make", CC = "x86_64-w64-mingw32-gcc", CFLAGS = "-O2 -Wall -Wextra ${WERROR:+-Werror}",
  LUA_INCDIR = "$host/include", LUA_LIBDIR = "$host", LUALIB = "lua51.dll",
}
END
diff -r lua/voxelpath "$drive/rocks/share/lua/5.1/voxelpath"

x86_64-w64-mingw32-objdump -d "$drive/rocks/lib/lua/5.1/voxelpath/core.dll" | grep ymm >"$scratch/avx2" || true
grep -q vpminuw "$scratch/avx2" || { echo "the module has no AVX2 kernels"; exit 1; }
if grep -m 3 -E 'vmov(dqa|aps|apd) .*\(' "$scratch/avx2"; then
  echo "these moves need an alignment that the stack may lack"
  exit 1
fi

mkdir "$drive/work"
cp -R spec "$drive/work"
cd "$drive/work"
export LUA_PATH='C:\rocks\share\lua\5.1\?.lua;C:\rocks\share\lua\5.1\?\init.lua;.\?.lua'
export LUA_CPATH='C:\rocks\lib\lua\5.1\?.dll'
lua=$host/lua-windows

"$lua" spec/hardening/golden.lua check
"$lua" spec/hardening/golden.lua check threads
"$lua" spec/run.lua "$@" spec/platforms/windows.lua
