-- A headless Chromium, driven by the DevTools protocol over pipes. Its keys, mouse and history are the real ones.
-- Every call waits for its answer, and none for a time.
local cjson = require("cjson")
local program = require("spec.program")

local Browser = { PROGRAM = os.getenv("CHROMIUM") or "chromium" }
Browser.__index = Browser

--- The last two: input counts before the first frame, and Back loads the page again, as it does for a local file.
local FLAGS = [[--headless --disable-gpu --enable-unsafe-swiftshader --remote-debugging-pipe --disable-quic
  --no-first-run --disable-background-networking --disable-component-update --disable-sync
  --allow-pre-commit-input --disable-back-forward-cache]]
--- Only a browser that hangs gets this far. Ending it ends the wait for its answer.
local MOST_SECONDS = "900"
local KEY_CODES =
  { PageUp = 33, PageDown = 34, Home = 36, ArrowLeft = 37, ArrowUp = 38, ArrowRight = 39, ArrowDown = 40 }
local SHIFT = 8

function Browser.start(folder)
  local words = { "timeout", MOST_SECONDS, Browser.PROGRAM, "--user-data-dir=" .. folder .. "/profile" }
  for flag in FLAGS:gmatch("%S+") do
    words[#words + 1] = flag
  end
  if program.output({ "id", "-u" }) == "0\n" then
    words[#words + 1] = "--no-sandbox"
  end
  local self = setmetatable({ count = 0, log = folder .. "/log", events = {} }, Browser)
  local answers = folder .. "/answers"
  program.output({ "mkfifo", answers })
  local line = ("exec %s 3<&0 4>%s >%s 2>&1"):format(
    program.line(words),
    program.quote(answers),
    program.quote(self.log)
  )
  self.input = assert(io.popen(line, "w"))
  self.output = assert(io.open(answers, "rb"))
  local target = self:send("Target.createTarget", { url = "about:blank" })
  self.session = self:send("Target.attachToTarget", { targetId = target.targetId, flatten = true }).sessionId
  self:send("Page.enable")
  self:send("Runtime.enable")
  return self
end

function Browser:close()
  self.input:close()
  self.output:read("*a")
  self.output:close()
end

function Browser:receive()
  local bytes = {}
  repeat
    bytes[#bytes + 1] = self.output:read(1) or error("the browser has ended:\n" .. program.read(self.log))
  until bytes[#bytes] == "\0"
  local message = cjson.decode(table.concat(bytes, "", 1, #bytes - 1))
  self.events[message.method or "answer"] = message
  return message
end

function Browser:send(method, params)
  self.count = self.count + 1
  self.input:write(cjson.encode({ id = self.count, sessionId = self.session, method = method, params = params }), "\0")
  self.input:flush()
  local message
  repeat
    message = self:receive()
  until message.id == self.count
  assert(not message.error, cjson.encode(message))
  local thrown = self.events["Runtime.exceptionThrown"]
  self.events["Runtime.exceptionThrown"] = nil
  assert(not thrown, thrown and cjson.encode(thrown))
  return message.result
end

--- The value of a JavaScript expression, once its promise is kept.
function Browser:evaluate(expression)
  local answer = self:send("Runtime.evaluate", { expression = expression, returnByValue = true, awaitPromise = true })
  assert(not answer.exceptionDetails, cjson.encode(answer))
  return answer.result.value
end

--- Calls a function of drive.js, once the page has drawn what it was asked to.
function Browser:call(name, ...)
  local values = {}
  for index, value in ipairs({ ... }) do
    values[index] = cjson.encode(value)
  end
  return self:evaluate(("settled().then(() => %s(%s))"):format(name, table.concat(values, ",")))
end

function Browser:navigate(method, params)
  self.events["Page.frameNavigated"] = nil
  self:send(method, params)
  while not self.events["Page.frameNavigated"] do
    self:receive()
  end
  self:evaluate([[new Promise((done) => document.readyState === "complete" ? done() : addEventListener("load", done))]])
end

function Browser:open(file, width, height)
  local size = { width = width, height = height, deviceScaleFactor = 1, mobile = false }
  self:send("Emulation.setDeviceMetricsOverride", size)
  self:navigate("Page.navigate", { url = "file://" .. file })
end

function Browser:back()
  local history = self:send("Page.getNavigationHistory")
  -- The protocol counts from 0, so in Lua's list this is the entry before the current one.
  self:navigate("Page.navigateToHistoryEntry", { entryId = history.entries[history.currentIndex].id })
end

function Browser:mouse(kind, at, fields)
  local event = { type = kind, x = at.x, y = at.y }
  for key, value in pairs(fields or {}) do
    event[key] = value
  end
  self:send("Input.dispatchMouseEvent", event)
end

function Browser:drag(from, to)
  self:mouse("mousePressed", from, { button = "left", clickCount = 1 })
  self:mouse("mouseMoved", to, { button = "left", buttons = 1 })
  self:mouse("mouseReleased", to, { button = "left", clickCount = 1 })
end

function Browser:click(at)
  self:drag(at, at)
end

function Browser:press(key, with_shift)
  for _, kind in ipairs({ "rawKeyDown", "keyUp" }) do
    local event =
      { type = kind, key = key, windowsVirtualKeyCode = KEY_CODES[key], modifiers = with_shift and SHIFT or 0 }
    self:send("Input.dispatchKeyEvent", event)
  end
end

return Browser
