-- For specs that run a program: its output and exit code, in a scratch folder.
local lfs = require("lfs")

local program = { ROOT = lfs.currentdir(), LUA = os.getenv("LUA") or "luajit" }

function program.quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end
local quote = program.quote

function program.line(words)
  local quoted = {}
  for index, word in ipairs(words) do
    quoted[index] = quote(word)
  end
  return table.concat(quoted, " ")
end

function program.read(name)
  local file = assert(io.open(name, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

function program.write(name, text)
  local file = assert(io.open(name, "wb"))
  assert(file:write(text))
  assert(file:close())
end

--- Returns the exit code, standard output and standard error.
function program.run(words, folder)
  local errors = os.tmpname()
  -- A sanitizer's runtime is for our code, and would report the leaks of other programs.
  local command = (words[1] == program.LUA and "" or "unset LD_PRELOAD; ") .. 'cd %s && %s </dev/null 2>%s; echo " $?"'
  local pipe = assert(io.popen(command:format(quote(folder or "."), program.line(words), quote(errors))))
  local output, code = pipe:read("*a"):match("^(.*) (%d+)\n$")
  pipe:close()
  local messages = program.read(errors)
  os.remove(errors)
  return tonumber(code), output, messages
end

--- The standard output of a program that must succeed.
function program.output(words, folder)
  local code, output, messages = program.run(words, folder)
  assert(code == 0, ("%s ended with %d:\n%s%s"):format(program.line(words), code, output, messages))
  return output
end

function program.exists(name)
  return program.run({ "sh", "-c", 'command -v "$0"', name }) == 0
end

function program.make_folder()
  return (program.output({ "mktemp", "-d" }):gsub("\n$", ""))
end

function program.remove_folder(folder)
  program.output({ "rm", "-rf", folder })
end

return program
