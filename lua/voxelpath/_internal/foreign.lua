-- Names the files that get mistaken for a world. This is for messages only: nothing is read differently because of it.
local UNPACK = "unpack it first"

--- `start` is a pattern for the first 8 bytes. `extension` is for the kinds that may begin in other ways.
local KINDS = {
  { start = "^\31\139", name = "a gzip archive", remedy = UNPACK },
  { start = "^PK\3\4", name = "a zip archive", remedy = UNPACK },
  { start = "^\2537zXZ", name = "an xz archive", remedy = UNPACK },
  { start = "^BZh%d", name = "a bzip2 archive", remedy = UNPACK },
  { start = "^%(\181/\253", name = "a zstd archive", remedy = UNPACK },
  { start = "^MTSM", name = "a Luanti schematic (.mts)", remedy = "place it in a game that has the Luanti mod" },
  { start = "^SQLite f", name = "an SQLite database, such as a Luanti map", remedy = "use the Luanti mod in the game" },
  { start = "^VOX ", name = "a MagicaVoxel model", remedy = "give its cells to world:set_area" },
  { start = "^\137PNG", name = "a PNG image", remedy = "give a height map's values to tiles.new" },
  {
    start = "^version%s",
    extension = "%.3?d?scen$",
    name = "a Moving AI scenario, which lists trips and has no cells",
    remedy = "open the .map or .3dmap that it belongs to",
  },
  {
    start = '^{%s*"',
    extension = "%.json$",
    name = "JSON, which has no cells",
    remedy = "load a rule pack with --rules or pack.load",
  },
}

--- What the file is and what to do with it, if that is known.
---@param head string its first bytes
---@param file string its name
---@return string?
return function(head, file)
  local by_name
  for _, kind in ipairs(KINDS) do
    local text = ("it is %s; %s"):format(kind.name, kind.remedy)
    if head:find(kind.start) then
      return text
    elseif kind.extension and file:lower():find(kind.extension) then
      by_name = text
    end
  end
  return by_name
end
