-- Puts the page together from the files beside this one.
local fault = require("voxelpath.formats._fault")

local SCRIPTS = "data colors shapes terrain regions paths pointer details panel labels camera main"

local function asset(name)
  local folder = debug.getinfo(1, "S").source:match("^@(.-)[^/\\]*$") or ""
  local file, problem = io.open(folder .. name, "rb")
  if not file then
    return fault.refuse(nil, "the viewer is not wholly installed: %s", problem)
  end
  local text = file:read("*a")
  file:close()
  return text
end

---@param data table
---@return string html
return function(data)
  local scripts = {}
  for name in SCRIPTS:gmatch("%S+") do
    scripts[#scripts + 1] = asset("page/" .. name .. ".js")
  end
  local parts = {
    style = asset("page/style.css"),
    licence = asset("vendor/three.LICENSE"),
    three = asset("vendor/three.min.js"),
    script = table.concat(scripts, "\n"),
    -- With no "<" in it, no name can end the element that holds the data.
    data = require("cjson").new().encode(data):gsub("<", "\\u003c"),
  }
  return (asset("page/index.html"):gsub("{{(%a+)}}", parts))
end
