# shellcheck shell=bash disable=SC2154
# Sourced by ./tenon, in a subshell, when its build is missing or old. Each build is a folder of its own under .tenon,
# with copies of the jars and their AOT cache, so that no later build changes a file under a running JVM.

mkdir -p "$state"
if [[ ! -w $state ]]; then
  echo "error: cannot build Tenon: $state is not writable"
  exit 1
fi

# A link is made atomically and can name its owner, so the lock of a killed build can be broken.
until ln -s "$$" "$state/lock" 2>/dev/null; do
  if owner=$(readlink "$state/lock") && ! kill -0 "$owner" 2>/dev/null; then
    [[ $(readlink "$state/lock") != "$owner" ]] || rm -f "$state/lock"
  fi
  sleep 0.2
done
unfinished=
clock=
# Shows on a terminal that the build is alive, until stop_clock or the end of the launcher.
start_clock() {
  [[ -t 2 ]] || return 0
  (
    SECONDS=0
    while sleep 1 && kill -0 $$ 2>/dev/null; do printf '[%d:%02d] %s\r' $((SECONDS / 60)) $((SECONDS % 60)) "$1"; done
  ) &
  clock=$!
}
stop_clock() {
  [[ -n $clock ]] || return 0
  { kill "$clock" && wait "$clock"; } 2>/dev/null || true
  clock=
  printf '%40s\r' ''
}
trap 'stop_clock; rm -rf "$state/lock" ${unfinished:+"$unfinished"}' EXIT

# Another call may have built it while this one waited.
is_current && exit
previous=${build:-}

echo "Building Tenon (first use, or its sources or the JDK changed)..."
build=$(mktemp -d "$state/build.XXXXXX")
unfinished=$build
chmod 755 "$build"
# Written first, so that a source saved during the build is newer than it.
printf '%s\n%s' "${build##*/}" "$key" >"$build/current"

cd "$root" || exit
start_clock 'compiling with Maven'
if ! JAVA_HOME=$jdk ./mvnw --batch-mode --quiet -Dquick -Dmaven.test.skip -pl cli -am package >"$state/build.log" 2>&1; then
  stop_clock
  cat "$state/build.log"
  exit 1
fi
IFS=: read -r -a jars <cli/target/quick/classpath || true
cp cli/target/quick/tenon-cli-*.jar "${jars[@]}" "$build"
"$jdk/bin/java" "${flags[@]}" scripts/UpgradeJar.java "$build"/picocli-*.jar

list_jars "$build"
stop_clock
start_clock 'training the start-up cache'
train "$build" "$root/examples" >"$state/warmup.log" 2>&1 || true

unfinished=
mv "$build/current" "$state/current"
# The previous build stays, since a JVM may be starting from it.
for old in "$state"/build.??????; do
  [[ $old == "$build" || $old == "$previous" ]] || rm -rf "$old"
done
