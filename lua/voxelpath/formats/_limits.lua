-- What the readers and writers refuse to go beyond. docs/formats.md says what each one bounds.
return {
  text_bytes = 64 * 1024 * 1024,
  json_bytes = 16 * 1024 * 1024,
  json_depth = 100,
  definitions = 16384,
  map_side = 8192,
  map_cells = 1024 * 1024 * 1024,
  scene_cells = 16 * 1024 * 1024,
  tile_cells = 1024 * 1024 * 1024,
  wire_points = 1024 * 1024,
}
