-- Packed paths, and paths in JSON.
local readers = require("spec.formats.readers")

return readers.for_fuzzer(readers.MESSAGES)
