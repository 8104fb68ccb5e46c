@echo off
rem Runs Tenon from an unpacked archive, and writes nothing there. TENON_JAVA_OPTS adds JVM flags.
setlocal EnableExtensions DisableDelayedExpansion

call :findJava
if errorlevel 1 (
  echo error: Tenon needs JDK 25 or newer. Install one, and set JAVA_HOME to it. 1>&2
  exit /b 1
)

rem Only commands that run a model for long repay the optimising compiler.
set "TENON_TUNED=--add-modules=jdk.incubator.vector -XX:MaxRAMPercentage=75"
set "TENON_FLAGS=-XX:+UseSerialGC -Xmn32m -XX:TieredStopAtLevel=1"
if [%1]==[bench] set "TENON_FLAGS=-XX:+UseSerialGC %TENON_TUNED%"
if [%1]==[serve] set "TENON_FLAGS=%TENON_TUNED%"
call :calibrates %*

"%TENON_JAVA%" %TENON_FLAGS% -XX:-UsePerfData -Xlog:disable -Xlog:all=warning:stderr %TENON_JAVA_OPTS% -cp "%TENON_JARS%" dev.tenon.cli.Main %*
exit /b %ERRORLEVEL%

rem An argument keeps its quotes here, so that a space or an ampersand in it stays text.
:calibrates
if [%1]==[] exit /b 0
if [%1]==[--calibration] set "TENON_FLAGS=-XX:+UseSerialGC %TENON_TUNED%"
shift
goto calibrates

rem Tries JAVA_HOME, which people sometimes set with quotes, and then PATH.
:findJava
set "TENON_JARS=%~dp0..\lib\*"
if not defined JAVA_HOME goto onPath
set "TENON_JAVA=%JAVA_HOME:"=%\bin\java.exe"
call :loadsTenon
if not errorlevel 1 exit /b 0
:onPath
set "TENON_JAVA=java.exe"

rem An older Java cannot load the class.
:loadsTenon
"%TENON_JAVA%" --dry-run -cp "%TENON_JARS%" dev.tenon.cli.Main >nul 2>&1
exit /b %ERRORLEVEL%
