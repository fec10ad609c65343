-- What a follower tells the game to do on this tick.
local Member = require("voxelpath._internal.member")
local trip = require("voxelpath._internal.follower_trip")

local STATES = Member.STATES

local instruction = {}

local function moving(follower, x, y, z, action)
  if action == "jump" or follower._course:has_run_up() then
    follower._footing:launch(follower._course)
  end
  return "moving", x, y, z, action
end

-- What the NPC has to do about a door behind it, if anything.
local function door_instruction(follower, x, y, z, dt)
  local course, doors = follower._course, follower._doors
  local cell = doors:first()
  doors.asked = doors:is_clear(course, not follower._outcome, x, y, z)
  if doors.asked and doors:is_out_of_reach(course, x, y, z) then
    doors:drop()
  elseif doors.asked and follower._member and follower._member:sees_others_at(cell) then
    doors.asked = false
  elseif doors.asked then
    return "editing", cell.x, cell.y, cell.z, "close"
  elseif follower._outcome == "arrived" and not follower._member and doors:must_step_on(course, dt) then
    return "moving", course:steer(x, y, z)
  end
end

local function crowds_instruction(follower, x, y, z)
  local member = follower._member
  local state = STATES[member.state]
  if state then
    return state, member.x, member.y, member.z, member.action
  end
  return "waiting", x, y, z, nil
end

--- What `follower:update` returns.
---@param follower voxelpath.Follower
---@param halted boolean the NPC has got as far as it may go for now
---@return voxelpath.FollowerState state, any x, any y, any z, string? action
function instruction.give(follower, halted, x, y, z, dt)
  local course, doors = follower._course, follower._doors
  if doors and doors:first() and not (follower._edit_asked or follower._footing.airborne) then
    local state, to_x, to_y, to_z, action = door_instruction(follower, x, y, z, dt)
    if state then
      return state, to_x, to_y, to_z, action
    end
  end
  follower._edit_asked = false
  if follower._outcome == "arrived" and follower._member then
    return crowds_instruction(follower, x, y, z)
  elseif follower._outcome == "arrived" then
    return "arrived", course.bx, course.by, course.bz, nil
  elseif halted or follower._paused or not trip.is_under_way(follower) then
    if follower._footing.airborne then
      return "moving", course:landing(x, y, z)
    end
    return follower._outcome or "waiting", x, y, z, follower._reason
  elseif follower._member and not follower._on_own_move then
    if follower._footing.airborne then
      return "moving", course:landing(x, y, z)
    end
    return crowds_instruction(follower, x, y, z)
  end
  local edit = course:edit()
  if not edit then
    return moving(follower, course:steer(x, y, z))
  elseif course:approach(x, y, z) then
    return moving(follower, course:approach(x, y, z))
  end
  follower._edit_asked = true
  return "editing", edit.x, edit.y, edit.z, edit.action
end

return instruction
