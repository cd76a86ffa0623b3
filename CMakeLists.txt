cmake_minimum_required(VERSION 3.16)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_BINARY_DIR)
  message(FATAL_ERROR "This would overwrite the Makefile. Use: mkdir build; cd build; cmake ..")
endif()
project(gr-dronewatch LANGUAGES NONE)

if(NOT Python3_EXECUTABLE)
  execute_process(COMMAND bash "${PROJECT_SOURCE_DIR}/scripts/find-python.sh"
    OUTPUT_VARIABLE Python3_EXECUTABLE OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
execute_process(COMMAND "${Python3_EXECUTABLE}" -c "import gnuradio.gr" RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "No Python with GNU Radio was found. Install GNU Radio 3.10, "
    "or name its Python with -DPython3_EXECUTABLE=FILE.")
endif()
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

execute_process(COMMAND "${Python3_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/scripts/missing_packages.py"
  OUTPUT_VARIABLE missing OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed)
if(failed)
  message(WARNING "The Python packages could not be checked. pyproject.toml lists them.")
elseif(missing)
  # Not fatal: nothing is built from them, and a packager may supply them later.
  string(CONCAT advice "Python packages are missing. The blocks will not run until you do:\n"
    "  ${Python3_EXECUTABLE} -m pip install ${missing}\n"
    "If pip refuses to change the system's Python, see docs/install.md.")
  message(WARNING "${advice}")
endif()

# Prefer a folder under the prefix that this Python already searches.
execute_process(COMMAND "${Python3_EXECUTABLE}" -c [[
import site, sys
lib = sys.argv[1].rstrip("/") + "/lib"
searched = [folder for folder in site.getsitepackages() if folder.startswith(lib)]
print(searched[0] if searched else lib + "/python%d.%d/site-packages" % sys.version_info[:2])
]] "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE PACKAGES OUTPUT_STRIP_TRAILING_WHITESPACE)

install(DIRECTORY python/dronewatch python/gnuradio DESTINATION "${PACKAGES}"
  PATTERN __pycache__ EXCLUDE REGEX "/python/dronewatch/share$" EXCLUDE)
foreach(shipped examples grc models)
  # CMake would copy the link, not the folder behind it.
  get_filename_component(${shipped} python/dronewatch/share/${shipped} REALPATH)
  install(DIRECTORY "${${shipped}}/" DESTINATION "${PACKAGES}/dronewatch/share/${shipped}"
    PATTERN __pycache__ EXCLUDE)
endforeach()
install(DIRECTORY "${grc}/" DESTINATION share/gnuradio/grc/blocks FILES_MATCHING PATTERN "*.yml")

configure_file(scripts/dronewatch.in dronewatch @ONLY)
install(PROGRAMS "${PROJECT_BINARY_DIR}/dronewatch" DESTINATION bin)
if(missing)
  install(CODE "message(WARNING [[${advice}]])")
endif()
install(CODE "message(STATUS \"Check the installation with: dronewatch doctor\")")
