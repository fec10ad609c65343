# Usage: rock.sh ROCKSPEC SOURCE_ROCK
# Installs the last commit in each way that the README gives, with the rockspec as it is written.
. spec/install/common.sh
. spec/install/luarocks.sh

install_rock() { # LUA VERSION LUAROCKS_ARGUMENT...
  lua=$1 version=$2 tree=$(mktemp -d "$scratch/tree.XXXXXX")
  shift 2
  offline_luarocks --lua-version="$version" --tree="$tree" "$@" <<END
lua_interpreter = "$lua"
variables = { LUA_INCDIR = "$(pkg-config --cflags-only-I "$lua" | sed 's/^-I//; s/ .*//')" }
END
  try_installed "$lua" "$tree" "$version"
}

git clone -q "$checkout" "$scratch/voxelpath"
cd "$scratch/voxelpath"
install_rock luajit 5.1 make
LUA_PATH="./?.lua;$tree/share/lua/5.1/?.lua;$tree/share/lua/5.1/?/init.lua" LUA_CPATH="$tree/lib/lua/5.1/?.so" \
  luajit spec/hardening/golden.lua check
install_rock luajit 5.1 install "$1"
test -z "$(git status --porcelain)"

# This one shows that the archive is whole, which takes no optimiser. The flags in LTO come last.
cd "$scratch"
export LTO=-O0
install_rock lua5.4 5.4 install "$checkout/$2"
echo "the checkout, the rockspec and the source rock install and run"
