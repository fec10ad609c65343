local Random = require("spec.reference.random")
local check = require("spec.reference.check")
local dijkstra = require("spec.reference.dijkstra")
local generate = require("spec.reference.generate")
local grid = require("spec.reference.grid")
local moves = require("spec.reference.moves")
local replay = require("spec.reference.replay")

local BLOCK_PENALTY = 10000

-- A flood in which one placed block costs more than any detour.
local function thrifty_flood(pair, from)
  local view = pair.model:view()
  return dijkstra({ x = from[1], y = from[2], z = from[3] }, function(node)
    local list = moves.from_state(view, node, node.state)
    for _, move in ipairs(list) do
      move.cost = move.cost + #move.edits * BLOCK_PENALTY
    end
    return list
  end)
end

describe("a builder", function()
  it("finds a way with the fewest blocks that will do, and none with fewer", function()
    local tried = 0
    Random.rounds(3, function(random)
      local twin = generate.clutter(random, { 7, 8, 5 }, generate.CUBES, 0.7)
      local def = generate.agent(random, "walk build", "fall swim leap")
      def.width = 1 -- a wider body can need fewer blocks than the region types count
      local pair = twin:agent(def)
      local from = check.random_place(random, pair)
      local flood = from and thrifty_flood(pair, from)
      for _ = 1, from and 8 or 0 do
        local node = flood.at(random:pick(flood))
        local to, fewest = { grid.xyz(node) }, math.floor(node.cost / BLOCK_PENALTY)
        local trip = ("%s from %s to %s"):format(check.show(pair.def), grid.text(from), grid.text(to))
        -- A cramped trip may fail for its own edits however many blocks there are, which is not the budget's fault.
        -- Only the search on tiles can show that blocks are lacking, so it is the one that is asked.
        local cramped = select(3, pair.engine:find(from, to, { exact = true, snap = false })) == "own_edits"
        if fewest > 0 and not cramped and replay.holds(pair.model, node) then
          local path, why, detail = pair.engine:find(from, to, { blocks = fewest, snap = false })
          assert.are.same({}, { why, detail }, trip)
          check.path(pair, path)
          assert.are.equal(fewest, #path:edits(), trip)
          local short = { pair.engine:find(from, to, { blocks = fewest - 1, snap = false }) }
          assert.are.same({ nil, "limit", "blocks" }, short, trip)
          tried = tried + 1
        end
      end
      twin.engine:close()
    end)
    assert.is_true(tried > 0)
  end)
end)
