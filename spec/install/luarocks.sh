# Runs LuaRocks off the network. It cannot see the system's packages, so it is told of them. Needs $scratch.
export LUAROCKS_CONFIG="$scratch/config.lua"
mkdir "$scratch/no-server"

# Usage: offline_luarocks ARGUMENT... <MORE_CONFIGURATION
offline_luarocks() {
  echo 'rocks_provided = { ["lua-cjson"] = "2.1.0-1", argparse = "0.7.1-1", luafilesystem = "1.8.0-1" }' >"$LUAROCKS_CONFIG"
  cat >>"$LUAROCKS_CONFIG"
  luarocks --only-server="$scratch/no-server" "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log"; exit 1; }
}
