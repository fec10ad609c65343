-- Why a search failed, in words for people. The command and the viewer say the same.
local failure = {}

---@type table<string, string>
failure.SUMMARIES = {
  unreachable = "no way leads to the goal",
  bad_start = "the agent cannot be at the start",
  bad_goal = "the agent cannot be at the goal",
  unloaded = "no way leads through what is loaded",
  limit = "a limit ended the search",
  no_memory = "the search ran out of memory",
  pending = "the search has not ended yet",
  cancelled = "the search was cancelled",
}

---@param reason string
---@param detail any
---@return string
function failure.summary(reason, detail)
  local limit = reason == "limit" and type(detail) == "string" and " (" .. detail .. ")"
  return failure.SUMMARIES[reason] .. (limit or "")
end

--- What is wrong with the end that the reason blames; nothing for any other reason.
---@param agent voxelpath.Agent
---@param reason string
---@param from voxelpath.Position
---@param to voxelpath.Position? absent if the goal is no single position
---@return string?
function failure.explanation(agent, reason, from, to)
  local blamed = reason == "bad_start" and from or reason == "bad_goal" and to
  if not blamed then
    return nil
  end
  local allowed, text = agent:explain(blamed)
  if allowed and reason == "bad_start" and text:find("(once ", 1, true) then
    return text .. ", but a path cannot start in a cell that needs an edit"
  end
  return text
end

return failure
