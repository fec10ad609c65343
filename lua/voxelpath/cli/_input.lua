-- The world, agents and trip that the arguments name.
local arguments = require("voxelpath.cli._arguments")
local console = require("voxelpath.cli._console")
local fault = require("voxelpath.formats._fault")
local formats = require("voxelpath.formats")
local merged = require("voxelpath._internal.merged")
local pack = require("voxelpath.formats.pack")
local pairs = require("voxelpath._internal.keys").pairs

---@class voxelpath.cli.Input
---@field args table
---@field world voxelpath.World
---@field info table what `formats.open` tells of the file
---@field packed table<string, any> the rule packs' agents
local Input = {}
Input.__index = Input

---@param args table
---@return voxelpath.cli.Input
function Input.open(args)
  console.progress("reading " .. args.world)
  local world, info = console.expect_file(formats.open(args.world))
  local packed = {}
  for _, file in ipairs(args.rules) do
    for name, agent in pairs((console.expect_file(pack.load(world, file)))) do
      packed[name] = agent
    end
  end
  return setmetatable({ args = args, world = world, info = info, packed = packed }, Input)
end

--- An agent with these fields, under those of the command line.
---@param base table
---@return any agent
function Input:agent_like(base)
  local fields = merged(base)
  fields.can = self.args.can or fields.can
  for _, key in ipairs(arguments.BODY) do
    fields[key] = self.args[key] or fields[key]
  end
  return (console.with_arguments(self.world.agent, self.world, fields))
end

--- Those named; else the one that `--can` describes; else all of the packs'; else the file's own, or a walker.
---@return table<string, any> agents
---@return string[] names
function Input:agents()
  local known, agents = fault.sorted_keys(self.packed), {}
  local wanted = (#self.args.agent > 0 or self.args.can) and self.args.agent or known
  for _, name in ipairs(wanted) do
    if not self.packed[name] then
      local remedy = #known > 0 and "the packs have " .. table.concat(known, ", ") or "give its pack with --rules"
      console.fail(console.USAGE, "there is no agent '%s'; %s", name, remedy)
    end
    agents[name] = self:agent_like(self.packed[name]:def())
  end
  if #wanted == 0 then
    agents.agent = self:agent_like(self.info.agent or {})
  end
  return agents, fault.sorted_keys(agents)
end

---@return any agent
function Input:agent()
  local agents, names = self:agents()
  if #names > 1 then
    console.fail(console.USAGE, "choose one agent with --agent: %s", table.concat(names, ", "))
  end
  return agents[names[1]]
end

---@return boolean
function Input:has_trip()
  return (self.args.from or self.args.to or (self.info.start and self.info.goal)) ~= nil
end

--- The start and the goal. Either may be missing.
---@return table|nil from, table|nil to
function Input:ends()
  return self.args.from or self.info.start, self.args.to or self.info.goal
end

--- Runs the search as a job, so that a long one can show that it is alive.
---@param agent any
---@param options table
---@return any answer, string|nil reason, any detail
function Input:search(agent, options)
  local args = self.args
  local from, to = self:ends()
  if not (from and to) then
    console.fail(console.USAGE, "give %s X,Y,Z", from and "the goal with --to" or "the start with --from")
  end
  options.snap, options.max_work = args.snap, args.max_work
  local job, began = console.with_arguments(agent.request, agent, from, to, options), os.time()
  while select(2, job:result()) == "pending" do
    console.progress(("searching, %d s"):format(os.difftime(os.time(), began)))
    self.world:update(100)
  end
  return job:result()
end

---@param agent any
---@return any path, string|nil reason, any detail
function Input:find(agent)
  local args = self.args
  return self:search(
    agent,
    { exact = args.exact, partial = args.partial, max_cost = args.max_cost, blocks = args.blocks }
  )
end

--- The box of `--min` and `--max`, or nothing.
---@return table|nil min, table|nil max
function Input:box()
  if (self.args.min == nil) ~= (self.args.max == nil) then
    console.fail(console.USAGE, "give both --min and --max, or neither")
  end
  return self.args.min, self.args.max
end

return Input
