#!/usr/bin/env bash
# Runs Maven on a JDK 25 or newer, whatever the default Java is.
set -eu

# shellcheck source=scripts/find-jdk.sh
. "$(dirname "${BASH_SOURCE[0]}")/scripts/find-jdk.sh"
find_jdk

if ! command -v mvn >/dev/null; then
  echo "error: building Tenon needs Maven 3.8 or newer, and there is no mvn on PATH" >&2
  echo "  Install it with 'apt install maven', 'brew install maven' or 'sdk install maven'." >&2
  exit 1
fi
JAVA_HOME=$jdk exec mvn "$@"
