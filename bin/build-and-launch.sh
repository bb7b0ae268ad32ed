# shellcheck shell=sh
# Sourced by the checkout's launchers: builds the distribution if need be, then runs it.

# build_and_launch CHECKOUT PROGRAM [ARG...]
build_and_launch() {
  root=$1 program=$2
  shift 2
  home=$root/dist/target/locksmith
  is_current || build </dev/null >&2 || exit 69
  # Sourced and not executed, since a second shell would not see the first one's whole environment.
  # shellcheck source=dist/src/main/libexec/launch.sh
  . "$home/libexec/launch.sh"
  launch "$home" "$program" "$@"
}

# A build deletes the class list first and writes it last, so it also says that none is under way.
is_current() (
  built=$home/libexec/classes.list
  [ -f "$built" ] && cd "$root" || exit 1
  changed=$(find . \( -name .git -o -name target -o -path '*/src/test' \) -prune -o \
    \( -name pom.xml -o -path '*/src/main/*' \) -newer "$built" -print)
  [ -z "$changed" ]
)

build() (
  cd "$root" || exit 1
  if command -v flock >/dev/null; then
    exec 9<.
    flock 9
  fi
  is_current && exit 0
  [ ! -t 2 ] || echo "$program: building; the first time takes a few minutes"
  if ! log=$(mvn -B -q -Dmaven.test.skip=true -pl dist -am package 2>&1 9<&-); then
    printf '%s\n' "$log" | tail -n 30
    echo "$program: the build failed; it needs JDK 17 or later, and Maven 3.8.7 or later"
    exit 1
  fi
)
