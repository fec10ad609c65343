-- A failed search as the page shows it.
local check = require("voxelpath._internal.check")
local failure = require("voxelpath._internal.failure")
local fault = require("voxelpath.formats._fault")
local goal = require("voxelpath._api.goal")

---@class voxelpath.ViewerFailure
---@field agent voxelpath.Agent
---@field from voxelpath.Position
---@field goal voxelpath.Target
---@field reason voxelpath.Reason
---@field detail? voxelpath.Detail

local FIELDS = check.set("agent from goal reason detail")
--- The kinds of goal that lie at or round one cell.
local PLACED = check.set("cell near touch reach")

---@param box voxelpath.viewer.Box
---@param given voxelpath.ViewerFailure
---@param name string
---@param agent_number integer
---@return table
return function(box, given, name, agent_number)
  local what = fault.quote(name)
  check.fields(given, FIELDS, what, "field")
  local reason = check.choice(given.reason, "the reason of " .. what, failure.SUMMARIES)
  local from = check.position(given.from, "the field from of " .. what)
  local members, goals = goal._members(given.goal, "the goal of " .. what), {}
  for index, member in ipairs(members) do
    local kind = member.kind or "cell"
    goals[index] = { kind = kind, cell = PLACED[kind] and { box:cell(member) } or nil }
  end
  local to = #members == 1 and not members[1].kind and members[1] or nil
  return {
    name = name,
    agent = agent_number,
    from = { box:cell(from) },
    goals = goals,
    reason = reason,
    summary = failure.summary(reason, given.detail),
    explanation = failure.explanation(given.agent, reason, from, to),
  }
end
