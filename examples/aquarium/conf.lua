function love.conf(config)
  config.window.title, config.window.width, config.window.height = "voxelpath aquarium", 960, 560
  config.window.msaa = 4
  config.modules.audio, config.modules.sound, config.modules.joystick, config.modules.video = false, false, false, false
  if arg[2] == "--headless" then
    config.modules.window, config.modules.graphics = false, false
    function love.errorhandler(message)
      io.stderr:write(debug.traceback(message), "\n")
      os.exit(1)
    end
  end
end
