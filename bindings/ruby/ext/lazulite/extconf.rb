# frozen_string_literal: true

# Builds the library with meson, and writes a Makefile that links it into the extension.
# --with-core-build=FOLDER reuses a meson build of this same source, or keeps one there.

require "mkmf"

ROOT = File.expand_path("../../../..", __dir__)
PACKAGES = <<~TEXT
  Debian, Ubuntu:  apt install meson ninja-build pkg-config libxxhash-dev
  Fedora:          dnf install meson ninja-build pkgconf-pkg-config xxhash-devel
TEXT

missing = %w[meson ninja pkg-config].reject { |tool| find_executable(tool) }
if !missing.include?("pkg-config") && !system("pkg-config", "--atleast-version=0.8", "libxxhash")
  missing << "the header of xxHash 0.8 or later"
end
abort "Lazulite needs #{missing.join(" and ")} to build. To install them:\n#{PACKAGES}" if missing.any?

build = File.expand_path(with_config("core-build", "core"))
configured = File.exist?(File.join(build, "build.ninja")) ||
             system("meson", "setup", "-Dshared_library=false", build, ROOT)
library = "src/liblazulite_core.a"
unless configured && system("ninja", "-C", build, library)
  abort "Lazulite's C library did not build. The cause is above, and in #{build}/meson-logs."
end

have_func("rb_thread_lock_native_thread", "ruby/thread.h")

$INCFLAGS << " -I#{File.join(ROOT, "include").quote}"
$LOCAL_LIBS << " #{File.join(build, library).quote}"
$libs << " -lpthread -ldl -lm"
append_cflags(%w[-fvisibility=hidden -fno-strict-aliasing -fno-plt -mtls-dialect=gnu2])
append_ldflags("-Wl,--exclude-libs,ALL")
create_makefile("lazulite/native")
