-- Damaged input must be read or refused, never raise. MUTATIONS and SEED in the environment make a longer or other run.
local new_random = require("spec.formats.random")
local readers = require("spec.formats.readers")

local ROUNDS, SEED = tonumber(os.getenv("MUTATIONS")) or 600, tonumber(os.getenv("SEED")) or 1

local TOKENS = { "\n", " ", "\0", "\255\254", "\r" }
for token in
  ([[0 1 -1 3 0.5 1e308 1e999 99999999999999999999 2147483648 -9223372036854775808 nan null true false
  [] {} [{}] {"a":1} "" "any" "air" "void" "%s%d" "\u0000" " \ , : { } -- % layer side key]]):gmatch("%S+")
do
  TOKENS[#TOKENS + 1] = token
end

local function mutate(text, random)
  local at, kind = random(1, #text + 1), random(1, 10)
  local before, other = text:sub(1, at - 1), random(1, #text + 1)
  if kind == 1 then
    return before .. string.char(random(0, 255)) .. text:sub(at + 1)
  elseif kind == 2 then
    return before .. text:sub(at + random(1, 12))
  elseif kind == 3 then
    return random(1, 3) == 1 and before or before .. text:sub(other, other + random(0, 40)) .. text:sub(at)
  end
  -- Replacing a whole value or line keeps the syntax, and so reaches the checks behind it.
  local patterns = { "%-?[%d.]+", "%-?[%d.]+", '"[%w_]+"', "%b[]", "%b{}", "\n[^\n]*", "%a+" }
  local first, last = text:find(patterns[kind - 3], at)
  local token = kind == 9 and (text:match("\n[^\n]*", other) or "") or TOKENS[random(1, #TOKENS)]
  return first and text:sub(1, first - 1) .. token .. text:sub(last + 1) or before .. token .. text:sub(at)
end

local function try_mutations(reader)
  it(reader[1] .. " are read or refused", function()
    local random, accepted = new_random(SEED), 0
    for _ = 1, ROUNDS do
      local bytes = reader[2]
      for _ = 1, random(1, 2) do
        bytes = mutate(bytes, random)
      end
      accepted = accepted + (readers.accepts(reader, bytes) and 1 or 0)
    end
    assert.is_true(accepted > 0 and accepted < ROUNDS)
  end)
end

describe("mutations of", function()
  for _, list in ipairs({ readers.FILES, readers.MESSAGES }) do
    for _, reader in ipairs(list) do
      try_mutations(reader)
    end
  end
end)
