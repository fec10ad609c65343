-- busted wants lua-term only to colour its output, so the hosts of .ci/build-host do without that C module.
return {
  isatty = function()
    return false
  end,
}
