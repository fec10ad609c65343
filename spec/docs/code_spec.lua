-- Every Lua block of the README and the manual is run as a program of its own. One marked as a fragment is compiled.
-- One marked as continued is run after the code before it. A block marked as output is the end of what that prints.
local lfs = require("lfs")
local program = require("spec.program")

local FRAGMENT, CONTINUED, OUTPUT = "<!-- fragment -->", "<!-- continued -->", "<!-- output -->"

local function blocks_of(text)
  local blocks, open, previous, number = {}, nil, "", 0
  for line in (text .. "\n"):gmatch("(.-)\r?\n") do
    number = number + 1
    if open and line:find("^%s*```") then
      open.code, open = table.concat(open, "\n"), nil
    elseif open then
      open[#open + 1] = line
    elseif line:find("^%s*```lua%s*$") then
      open = { line = number, fragment = previous:find(FRAGMENT, 1, true) ~= nil }
      open.after = previous == CONTINUED and assert(blocks[#blocks]) or nil
      blocks[#blocks + 1] = open
    elseif previous == OUTPUT then
      open = {}
      blocks[#blocks].output = open
    end
    previous = line:find("%S") and line or previous
  end
  assert(not open, "a code block is never closed")
  return blocks
end

--- Padded, so that an error gives the page's own line number.
local function program_of(block)
  local before = block.after and program_of(block.after) or ""
  return before .. ("\n"):rep(block.line - select(2, before:gsub("\n", ""))) .. block.code
end

local function pages()
  local names = { lfs.attributes("README.md") and "README.md" or nil }
  for name in lfs.dir("docs") do
    names[#names + 1] = name:find("%.md$") and "docs/" .. name or nil
  end
  table.sort(names)
  return names
end

describe("the manual", function()
  local folder
  before_each(function()
    folder = program.make_folder()
  end)
  after_each(function()
    program.remove_folder(folder)
  end)

  it("has its blocks and fragments told apart", function()
    local blocks = blocks_of("```sh\nls\n```\n```lua\na()\nb()\n```\n" .. FRAGMENT .. "\n```lua\nc()\n```\n```lua\n```")
    assert.same({ "a()\nb()", "c()", "" }, { blocks[1].code, blocks[2].code, blocks[3].code })
    assert.same({ false, true, false }, { blocks[1].fragment, blocks[2].fragment, blocks[3].fragment })
  end)

  it("has continued blocks joined, each at its own line, and their output read", function()
    local blocks = blocks_of(("```lua\na()\n```\n%s\n```lua\nb()\n```\n%s\n```text\nhi\n```"):format(CONTINUED, OUTPUT))
    assert.same({ "\na()\n\n\n\nb()", "hi" }, { program_of(blocks[2]), blocks[2].output.code })
  end)

  for _, page in ipairs(pages()) do
    for _, block in ipairs(blocks_of(program.read(page))) do
      it(("%s the code at %s:%d"):format(block.fragment and "compiles" or "runs", page, block.line), function()
        program.write(folder .. "/block.lua", program_of(block))
        if block.fragment then
          assert(loadfile(folder .. "/block.lua"))
        else
          local printed = program.output({ program.LUA, "block.lua" }, folder)
          if block.output then
            assert.equal(block.output.code .. "\n", printed:sub(-#block.output.code - 1))
          end
        end
      end)
    end

    it("links only to files that exist from " .. page, function()
      for target in program.read(page):gsub("```.-```", ""):gmatch("%]%(([^)#:]+)[)#]") do
        assert.truthy(lfs.attributes(page:gsub("[^/]*$", "") .. target), target)
      end
    end)
  end
end)
