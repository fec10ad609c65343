-- The `voxelpath` command. docs/cli.md describes it.
local arguments = require("voxelpath.cli._arguments")
local commands = require("voxelpath.cli._commands")
local console = require("voxelpath.cli._console")
local json = require("voxelpath.formats._json_writer")
local text = require("voxelpath.formats._text")

local cli = {}

local function wants_json(argv)
  for _, word in ipairs(argv) do
    if word == "--json" then
      return true
    end
  end
  return false
end

-- JSON holds only Unicode, and a file's name may be any bytes.
local function as_unicode(message)
  return text.malformed_at(message) and message:gsub("[\128-\255]", "?") or message
end

local function as_json(result)
  for _, key in ipairs({ "error", "file" }) do
    result[key] = result[key] and as_unicode(result[key])
  end
  return json.compact(result, true)
end

local function run(argv)
  local args = arguments.parse(argv)
  local code, result, lines = commands[args.command](args)
  return code, args.json and as_json(result) or console.printable(table.concat(lines, "\n"))
end

local function as_failure(problem)
  if console.is_failure(problem) then
    return problem
  elseif console.is_interrupt(problem) then
    return { code = console.INTERRUPTED, message = "interrupted" }
  end
  return { code = console.CRASHED, message = debug.traceback(tostring(problem), 2) }
end

--- Runs the command line, printing to standard output and standard error.
---@param argv string[] the arguments, without the program's name
---@return integer code the exit code
function cli.main(argv)
  local ok, outcome, output = xpcall(function()
    return run(argv)
  end, as_failure)
  console.progress(nil)
  if not ok then
    io.stderr:write("voxelpath: ", console.printable(outcome.message), "\n")
    outcome, output = outcome.code, wants_json(argv) and as_json({ error = outcome.message })
  end
  if output and not (io.stdout:write(output, "\n") and io.stdout:flush()) then
    return console.BAD_FILE
  end
  return outcome
end

return cli
