-- Draws speed-ups as an SVG bar chart. The scale is logarithmic, and a bar starts at 1, where both sides are even.
local report = require("bench.lib.report")

local WIDTH, LEFT, RIGHT, TOP, ROW = 820, 330, 70, 70, 20
local MET, SHORT = "#2a7ab0", "#d9822b"

local function text(x, y, anchor, content)
  content = content:gsub("[&<>]", { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" })
  return ('<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>'):format(x, y, anchor, content)
end

local function box(x, y, width, height, colour)
  return ('<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>'):format(x, y, width, height, colour)
end

local function decades(figures)
  local low, high = 0, 1
  for _, figure in ipairs(figures) do
    for _, value in ipairs({ figure.value, figure.at_least }) do
      low, high = math.min(low, math.floor(math.log10(value))), math.max(high, math.ceil(math.log10(value)))
    end
  end
  return low, high
end

return function(figures)
  local low, high = decades(figures)
  local height, parts = TOP + ROW * #figures + 12, {}
  local function add(...)
    parts[#parts + 1] = table.concat({ ... })
  end
  local function x_of(value)
    return LEFT + (WIDTH - LEFT - RIGHT) * (math.log10(value) - low) / (high - low)
  end

  local svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">'
  add(svg:format(WIDTH, height), box(0, 0, WIDTH, height, "#fff"))
  add('<g font-size="15">', text(12, 24, "start", "How many times as fast (logarithmic)"), "</g>")
  add(box(450, 14, 18, 12, MET), text(473, 24, "start", "meets its target"))
  add(box(585, 14, 18, 12, SHORT), text(608, 24, "start", "short of it"))
  add(box(690, 12, 2, 16, "#000"), text(698, 24, "start", "target"))
  for power = low, high do
    local x = x_of(10 ^ power)
    add(box(x - 0.5, TOP - 6, 1, height - TOP, power == 0 and "#666" or "#ddd"))
    add(text(x, TOP - 12, "middle", report.number(10 ^ power):gsub("%.0+$", "") .. "×"))
  end
  for i, figure in ipairs(figures) do
    local y, even, tip = TOP + (i - 1) * ROW, x_of(1), x_of(figure.value)
    add(text(LEFT - 10, y + 13, "end", figure.what .. ", against " .. figure.peer))
    add(box(math.min(even, tip), y + 3, math.abs(tip - even), ROW - 7, figure.short and SHORT or MET))
    add(figure.at_least and box(x_of(figure.at_least) - 1, y + 1, 2, ROW - 3, "#000") or "")
    add(text(WIDTH - 10, y + 13, "end", report.number(figure.value) .. "×"))
  end
  add("</svg>\n")
  return table.concat(parts, "\n")
end
