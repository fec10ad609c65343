local cjson = require("cjson")
local json = require("voxelpath.luanti._json")

local SAMPLE =
  ' {"a": [1, -2.5, 3e2, 0.5E-1, true, false, null, {}, []],\n"b\\n\\u00e9\\u20ac\\ud83d\\ude00": {"c": "\\"\\\\\\/"}} '

local function parser_of(module)
  local parser = module.new()
  parser.decode_invalid_numbers(false)
  parser.decode_max_depth(3)
  return parser
end

local function without_null(value, null)
  if value == null then
    return "(null)"
  elseif type(value) == "table" then
    for key, item in pairs(value) do
      value[key] = without_null(item, null)
    end
  end
  return value
end

local function outcome(parser, text)
  local done, value = pcall(parser.decode, text)
  return { done, done and without_null(value, parser.null) }, not done and value
end

describe("the Luanti mod's JSON parser", function()
  local ours, theirs = parser_of(json), parser_of(cjson)

  it("reads and refuses what lua-cjson does, when any one character is dropped or changed", function()
    local read = 0
    for at = 1, #SAMPLE do
      for _, other in ipairs({ "", "0", "x", ",", '"', "\\", "}", "]", "[", ":", "-", "d" }) do
        local text = SAMPLE:sub(1, at - 1) .. other .. SAMPLE:sub(at + 1)
        local expected = outcome(theirs, text)
        -- lua-cjson alone takes a number with no digit before its point.
        if not text:find("%-%.%d") then
          assert.same(expected, (outcome(ours, text)), text)
        end
        read = read + (expected[1] and 1 or 0)
      end
    end
    assert.is_true(read > 100)
  end)

  it("says where the fault is, as lua-cjson does", function()
    for _, text in ipairs({
      '{"a": 1,}',
      "[1 2]",
      "{a: 1}",
      '{"a" = 1}',
      "[NaN]",
      "[1] // x",
      "[1",
      "[[[[1]]]]",
      "[01]",
    }) do
      local expected, actual = select(2, outcome(theirs, text)), select(2, outcome(ours, text))
      assert.equal(expected:match("at character %d+"), actual:match("at character %d+"), text)
      assert.equal(expected:match("too many nested"), actual:match("too many nested"))
    end
  end)
end)
