# Installing and packing.

VERSION := $(shell sed -n 's/.*define VP_VERSION "\(.*\)"/\1/p' csrc/voxelpath.h)
ROCKSPEC := rockspec/voxelpath-$(VERSION)-1.rockspec

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
LUA_VERSION ?= $(shell $(LUA) -e 'print(_VERSION:sub(5))')
LUA_MODULE_DIR ?= $(PREFIX)/share/lua/$(LUA_VERSION)
C_MODULE_DIR ?= $(LIBDIR)/lua/$(LUA_VERSION)

SONAME := libvoxelpath.so.$(firstword $(subst ., ,$(VERSION)))
LINK_NAME := libvoxelpath.so
SHARED_LDFLAGS = -shared -Wl,-soname,$(SONAME) -Wl,--no-undefined
ifeq ($(shell uname -s),Darwin)
SONAME := libvoxelpath.$(firstword $(subst ., ,$(VERSION))).dylib
LINK_NAME := libvoxelpath.dylib
SHARED_LDFLAGS = -dynamiclib -install_name '$(LIBDIR)/$(SONAME)'
endif
SHARED_LIBRARY := $(CORE_BUILD)/$(SONAME)
WINDOWS_CC ?= x86_64-w64-mingw32-gcc

.PHONY: install install-c install-lua install-command install-rock dist rock windows

install: install-c install-lua install-command

$(SHARED_LIBRARY): $(CORE_BUILD)/voxelpath.o
	$(CC) $(SHARED_LDFLAGS) $(VP_LDFLAGS) -o $@ $^ -lm

install-c: $(STATIC_LIBRARY) $(SHARED_LIBRARY)
	install -d '$(DESTDIR)$(INCLUDEDIR)' '$(DESTDIR)$(LIBDIR)/pkgconfig'
	install -m 644 csrc/voxelpath.h '$(DESTDIR)$(INCLUDEDIR)'
	install -m 644 $^ '$(DESTDIR)$(LIBDIR)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/$(LINK_NAME)'
	printf '%s\n' 'includedir=$(INCLUDEDIR)' 'libdir=$(LIBDIR)' '' 'Name: voxelpath' 'Version: $(VERSION)' \
	  'Description: Pathfinding in chunked, editable voxel worlds' 'Cflags: -I"$${includedir}"' \
	  'Libs: -L"$${libdir}" -lvoxelpath' 'Libs.private: -pthread -lm' > '$(DESTDIR)$(LIBDIR)/pkgconfig/voxelpath.pc'
	chmod 644 '$(DESTDIR)$(LIBDIR)/pkgconfig/voxelpath.pc'

# Every file, not only Lua: the viewer and the Luanti mod read assets from beside their modules.
install-lua: $(MODULE)
	install -d '$(DESTDIR)$(C_MODULE_DIR)/voxelpath'
	install -m 644 $(MODULE) '$(DESTDIR)$(C_MODULE_DIR)/voxelpath'
	cd lua && find voxelpath -type d -exec install -d '$(abspath $(DESTDIR))$(LUA_MODULE_DIR)/{}' ';'
	cd lua && find voxelpath -type f -exec install -m 644 {} '$(abspath $(DESTDIR))$(LUA_MODULE_DIR)/{}' ';'

# The command finds its own modules even under a prefix that Lua does not search.
install-command:
	install -d '$(DESTDIR)$(BINDIR)'
	printf '%s\n' '#!/usr/bin/env $(LUA)' \
	  'package.path = [[$(LUA_MODULE_DIR)/?.lua;$(LUA_MODULE_DIR)/?/init.lua;]] .. package.path' \
	  'package.cpath = [[$(C_MODULE_DIR)/?.so;]] .. package.cpath' > '$(DESTDIR)$(BINDIR)/voxelpath'
	sed '/^#!/d' lua/voxelpath/cli/voxelpath >> '$(DESTDIR)$(BINDIR)/voxelpath'
	chmod 755 '$(DESTDIR)$(BINDIR)/voxelpath'

# What LuaRocks calls, except on Windows. It tells one Lua from another only by the headers, so their folder names the build's.
install-rock:
	$(MAKE) install-lua FLAVOUR=rock LUA_CFLAGS='-I"$(LUA_INCDIR)"' \
	  BUILD=build/rock-$(firstword $(shell echo '$(LUA_INCDIR)' | cksum))

# Both pack the last commit.
dist:
	@mkdir -p build/dist
	git archive --prefix=voxelpath-$(VERSION)/ -o build/dist/voxelpath-$(VERSION).tar.gz HEAD

# A source rock is a zip of the sources with the rockspec at its top. `luarocks pack` can fetch only a single file.
rock: dist
	git archive --format=zip --add-file=$(ROCKSPEC) -o build/dist/voxelpath-$(VERSION)-1.src.rock HEAD

# The core alone, as build/windows/voxelpath.dll.
windows:
	@$(NEED) windows
	@$(MAKE) -f rockspec/Makefile.mingw build/windows/voxelpath.dll CC='$(WINDOWS_CC)' \
	  CFLAGS='-Wall -Wextra $(if $(WERROR),-Werror) $(CPPFLAGS) $(filter-out -g%,$(CFLAGS))'
