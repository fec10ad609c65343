-- busted wants lua-system only to time the specs, so the hosts of .ci/build-host do without that C module.
return { gettime = os.time, monotime = os.clock }
