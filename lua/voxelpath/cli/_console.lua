-- The command's dealings with its caller: exit codes, messages, and a line of progress on a terminal.
local fault = require("voxelpath.formats._fault")

local console = { DONE = 0, NO_PATH = 1, USAGE = 2, BAD_FILE = 3, UNDECIDED = 4, CRASHED = 70, INTERRUPTED = 130 }

local Failure = {}

--- Ends the command, from any depth.
---@param code integer
---@param format string
function console.fail(code, format, ...)
  error(setmetatable({ code = code, message = format:format(...) }, Failure))
end

---@param problem any what was raised
---@return boolean
function console.is_failure(problem)
  return getmetatable(problem) == Failure
end

--- Whether the interpreter raised this for Ctrl-C.
---@param problem any
---@return boolean
function console.is_interrupt(problem)
  return tostring(problem):find("interrupted!$") ~= nil
end

--- Passes on the results of a call that gives `nil, message` for a bad file.
---@return any, any
function console.expect_file(result, second)
  if not result then
    console.fail(console.BAD_FILE, "%s", second)
  end
  return result, second
end

--- Calls the library with the user's values, so that what it raises is the user's mistake.
---@param call function
---@return any, any, any
function console.with_arguments(call, ...)
  local ok, first, second, third = pcall(call, ...)
  if not ok and console.is_interrupt(first) then
    error(first, 0)
  elseif not ok then
    console.fail(console.USAGE, "%s", fault.cause(first))
  end
  return first, second, third
end

--- Names come from files, and must not be able to drive the terminal.
---@param text string
---@return string
function console.printable(text)
  local function escape(control)
    return ("\\x%02X"):format(control:byte(-1))
  end
  return (text:gsub("[%z\1-\9\11-\31\127]", escape):gsub("\194[\128-\159]", escape))
end

local on_terminal, shown

local function is_terminal()
  if on_terminal == nil then
    -- Lua has no isatty.
    local status = package.config:sub(1, 1) == "/" and os.getenv("TERM") ~= "dumb" and os.execute("test -t 2")
    on_terminal = status == true or status == 0
  end
  return on_terminal
end

--- Shows what is being done, in place of the last such line. Without a text, clears it.
---@param text string|nil
function console.progress(text)
  if text ~= shown and is_terminal() then
    io.stderr:write("\r\27[K", console.printable(text or ""))
    io.stderr:flush()
  end
  shown = text
end

return console
