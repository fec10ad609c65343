local Twin = require("spec.reference.twin")
local check = require("spec.reference.check")
local schematic = require("spec.reference.schematic")

-- The buildings are VoxeLibre's, and not ours to ship.
local FOLDER = os.getenv("VP_BUILDS") or "../shared/public/builds"
local CORNER = { 8, 11, -5 }

-- Cells within each building: on the ground floor, and on the highest floor that stairs lead to.
local BUILDINGS = {
  { name = "church", ground = { 5, 2, 6 }, top = { 9, 3, 6 }, doors = false },
  { name = "large_house", ground = { 6, 2, 5 }, top = { 9, 5, 6 }, doors = true },
  { name = "tavern", ground = { 6, 2, 5 }, top = { 9, 5, 6 }, doors = true },
}

local function at(cell)
  return { CORNER[1] + cell[1], CORNER[2] + cell[2], CORNER[3] + cell[3] }
end

local function read(name)
  local file = io.open(("%s/%s.mts"):format(FOLDER, name), "rb")
  local bytes = file and file:read("*a")
  return file and file:close() and bytes
end

describe("a villager", function()
  for _, building in ipairs(BUILDINGS) do
    local title, bytes = ("walks into the %s, to its top floor and out"):format(building.name), read(building.name)
    if not (bytes and pcall(require, "zlib")) then
      pending(title .. " (needs lua-zlib, and VP_BUILDS to name a folder of VoxeLibre's schematics)")
    else
      it(title, function()
        local twin, street = Twin.new({ background = "void" }), at({ 0, 1, 0 })
        schematic.place(twin, bytes, CORNER)
        local villager = twin:agent({ can = { "walk", "door", "climb" }, height = 1.8, jump = 0 })
        local flood = check.flood(villager, street)
        for _, cell in ipairs({ building.ground, building.top }) do
          local path = assert(check.trip(villager, street, at(cell), flood).path)
          assert.are.equal(building.doors, path:edits()[1] ~= nil)
          assert.truthy(check.trip(villager, at(cell), street).path)
        end
        local animal = twin:agent({ height = 1.8 })
        assert.are.equal(building.doors, check.trip(animal, street, at(building.ground)).path == nil)
      end)
    end
  end
end)
