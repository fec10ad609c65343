-- Rule packs, scenes and maps.
local readers = require("spec.formats.readers")

return readers.for_fuzzer(readers.FILES)
