# Usage: rock.sh ROCKSPEC SOURCE_ROCK
# Installs the rock outside the checkout and off the network: from a source rock, and from a git URL.
. spec/install/common.sh
cd "$scratch"
mkdir no-server

# LuaRocks cannot see the system's packages, so it is told of them.
export LUAROCKS_CONFIG="$scratch/config.lua"
configure() { # LUA
  cat >"$LUAROCKS_CONFIG" <<END
rocks_provided = { ["lua-cjson"] = "2.1.0-1", argparse = "0.7.1-1", luafilesystem = "1.8.0-1" }
lua_interpreter = "$1"
variables = { LUA_INCDIR = "$(pkg-config --cflags-only-I "$1" | sed 's/^-I//; s/ .*//')" }
END
}

install_rock() { # LUA VERSION ROCK
  configure "$1"
  luarocks --lua-version="$2" --only-server="$scratch/no-server" --tree="$scratch/$1" install "$3" >log 2>&1 ||
    { cat log; exit 1; }
  try_installed "$1" "$scratch/$1" "$2"
  echo "$(basename "$3") installs and runs on $1"
}

install_rock luajit 5.1 "$checkout/$2"

git clone -q "$checkout" repository/voxelpath
from_git=$(basename "$1")
sed "s|^source = .*|source = { url = \"git+file://$scratch/repository/voxelpath\" }|" "$checkout/$1" >"$from_git"
install_rock lua5.4 5.4 "$from_git"
