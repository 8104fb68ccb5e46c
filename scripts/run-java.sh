# shellcheck shell=bash disable=SC2154
# How Java is started. Sourced by ./tenon and by the archive's bin/tenon, after find_jdk.

# Tuned for short runs. A cache that the JVM rejects, or a lack of huge pages, only costs time: no warning.
flags=(-XX:+UseSerialGC -Xmn32m -XX:TieredStopAtLevel=1 -XX:-UsePerfData)
# Huge pages save a short run most of its page faults.
[[ $OSTYPE != linux* ]] || flags+=(-XX:+UseTransparentHugePages)
flags+=(-Xlog:disable '-Xlog:all=warning,aot*=off,cds*=off,pagesize=off:stderr') # not on stdout, where they would spoil JSON

java=("$jdk/bin/java")
# In the C locale, which containers start with, Java cannot open a file whose name is not ASCII.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in C | POSIX) java=(env LC_ALL=C.UTF-8 "${java[@]}") ;; esac

# Sets classpath to the jars in the folder $1.
list_jars() {
  local IFS=: jars=("$1"/*.jar)
  classpath="${jars[*]}"
}

# Writes tenon.aot in the folder $1 by running on the example models in $2, or fails and leaves none.
train() {
  (cd "$1" && "${java[@]}" "${flags[@]}" -XX:AOTCacheOutput=tenon.aot -cp "$classpath" dev.tenon.cli.Warmup "$2") && return
  rm -f "$1"/tenon.aot*
  return 1
}

# Succeeds if the command runs a model for long enough to repay the seconds that compiling the tuned kernels takes.
runs_long() {
  local argument file previous=''
  [[ ${1:-} != bench && ${1:-} != serve ]] || return 0
  for argument; do
    [[ $previous != --inputs ]] || argument=--inputs=$argument
    case $argument in
      --calibration | --calibration=*) return 0 ;;
      --inputs=*)
        file=${argument#*=}
        [[ $file == /* ]] || file=./$file # find would take a name such as -x for an option
        [[ -z $(find -L "$file" -prune -size +2048k 2>/dev/null) ]] || return 0
        ;;
    esac
    previous=$argument
  done
  return 1
}

# Becomes the JVM. $1 is the AOT cache, which need not exist, and the rest is the command.
launch() {
  local aot=$1
  shift
  if [[ ${1:-} == serve ]]; then
    # A server needs short pauses, and a young generation that grows with its load.
    flags=("${flags[@]:2}") # without the first two, which set up the heap
    [[ ${TENON_JAVA_OPTS:-} == *-XX:+Use*GC* ]] || flags+=(-XX:+UseG1GC)
  fi
  # Java finds a terminal only if it is both standard input and output. Beside a pipe, its reader may be drawing there.
  [[ ! -t 2 || -p /dev/stdout ]] || flags+=(-Dtenon.terminal=/dev/tty)
  if runs_long "$@"; then
    # The JVM takes no AOT cache together with an incubator module, and has no flag to leave out its warning.
    flags+=(--add-modules=jdk.incubator.vector -XX:TieredStopAtLevel=4 -XX:MaxRAMPercentage=75)
    # The filter outlives a signal to the whole group, so that a server can still report while it drains.
    exec 2> >(trap '' INT TERM && exec grep -a --line-buffered -vxF 'WARNING: Using incubator modules: jdk.incubator.vector' >&2)
  elif [[ -f $aot ]]; then
    flags+=("-XX:AOTCache=$aot")
  fi
  if [[ " $* " == *" --calibration"* ]]; then
    # Vector code is useless until C2 has compiled it, so it goes first and its callers wait. All else must be hotter.
    flags+=(-Xmn128m -XX:CompileCommand=quiet '-XX:CompileCommand=BackgroundCompilation,*Lanes::*,false')
    flags+=('-XX:CompileCommand=CompileThresholdScaling,*Lanes::*,0.02' -XX:Tier4BackEdgeThreshold=200000)
    flags+=(-XX:Tier4InvocationThreshold=25000 -XX:Tier4MinInvocationThreshold=3000 -XX:Tier4CompileThreshold=75000)
  fi
  set -f
  # shellcheck disable=SC2086 # split into flags on purpose
  exec "${java[@]}" "${flags[@]}" ${TENON_JAVA_OPTS:-} -cp "$classpath" dev.tenon.cli.Main "$@"
}
