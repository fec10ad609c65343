local program = require("spec.program")
local vp = require("voxelpath")

describe("docs/limits.md", function()
  it("states every limit as it is", function()
    local stated = {}
    for name, figure in program.read("docs/limits.md"):gmatch("\n| `([%w_]+)` | ([%d,]+) | %D") do
      stated[name] = tonumber((figure:gsub(",", "")))
    end
    assert.same(vp.limits, stated)
  end)
end)
