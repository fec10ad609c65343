-- Watches the example at work, and judges each claim and each block on the world as it really is.
local grid = require("spec.reference.grid")

local function eye_of(colony, settler)
  return { settler.at[1], settler.at[2] - 0.5 + 0.9 * colony.height, settler.at[3] }
end

local function is_in_village(at)
  return math.abs(at[1]) <= 5 and math.abs(at[3]) <= 6
end

describe("the colony example", function()
  local colony, output
  local claims, mined, blocks, unseen, trapped = {}, {}, {}, {}, {}

  local on = {}
  function on.start(given)
    colony = given
    colony.walker = colony.world:agent({ height = colony.height })
  end
  function on.claim(_, ore)
    claims[#claims + 1] = grid.text(ore)
  end
  function on.mine(settler, ore)
    local beside = grid.distance(settler.at, ore) == 1
      or grid.distance({ settler.at[1], settler.at[2] + 1, settler.at[3] }, ore) == 1
    mined[grid.text(ore)] = beside and colony.world:get(ore) == "ore"
  end
  function on.place(settler, cell)
    local eye = eye_of(colony, settler)
    local hit = colony.world:raycast(eye, cell)
    blocks[#blocks + 1] = cell
    if grid.distance(eye, cell) > colony.arm or grid.distance(hit, cell) > 0 then
      unseen[#unseen + 1] = grid.text(cell)
    end
    for _, other in ipairs(colony.settlers) do
      if is_in_village(other.at) and not colony.walker:reachable(other.at, colony.home, { snap = false }) then
        trapped[#trapped + 1] = grid.text(other.at)
      end
    end
  end

  setup(function()
    local real_print = _G.print
    _G.print = function(text)
      output = text
    end
    local ran, failure = pcall(assert(loadfile("examples/colony.lua")), function(event, ...)
      on[event](...)
    end)
    _G.print = real_print
    assert(ran, failure)
  end)

  it("has each of fifty settlers mine an ore that no other has sought", function()
    assert.matches("^50 ore delivered", output)
    assert.equal(50, #claims)
    for _, ore in ipairs(claims) do
      assert.is_true(mined[ore], ore)
      mined[ore] = "sought twice"
    end
  end)

  it("builds a whole house, with a door, a window and a roof", function()
    local count = 0
    grid.each({ { -3, 1, -2 }, { 3, 5, 4 } }, function(x, y, z)
      local out = math.max(math.abs(x), math.abs(z - 1))
      local opening = x == 0 and z == -1 and y <= 2 or x == -2 and y == 2 and z == 1
      local brick = (out == 2 and y < 4 or out <= 2 and y == 4) and not opening
      assert.equal(brick and "brick" or "air", colony.world:get({ x, y, z }))
      count = count + (brick and 1 or 0)
    end)
    assert.equal(count, #blocks)
  end)

  it("places no block out of sight or out of reach", function()
    assert.same({}, unseen)
  end)

  it("walls nobody in, and leaves nobody in a pit", function()
    assert.same({}, trapped)
    for _, settler in ipairs(colony.settlers) do
      assert.same(colony.home, settler.at)
    end
  end)
end)
