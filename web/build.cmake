# Bundles SOURCE/src into PAGE, working in the current folder. npm is looked for only now, so that
# the other targets can be built without it.
find_program(npm npm)
if(NOT npm)
  message(FATAL_ERROR "npm is missing. On Debian it comes with npm. "
                      "Or configure with -DLIMN_BUILD_VIEWER=OFF.")
endif()

file(REMOVE_RECURSE src)
file(COPY ${SOURCE}/src ${SOURCE}/package.json ${SOURCE}/package-lock.json ${SOURCE}/tsconfig.json
     DESTINATION .)
if(package-lock.json IS_NEWER_THAN node_modules/.package-lock.json)
  execute_process(COMMAND ${npm} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
                  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endif()
execute_process(COMMAND ${npm} run --silent build -- --outdir=${PAGE} COMMAND_ERROR_IS_FATAL ANY)

# The notices of the libraries that are in the bundle.
foreach(library devlop highlight.js lowlight preact)
  file(GLOB notice node_modules/${library}/[Ll][Ii][Cc]*)
  configure_file(${notice} ${PAGE}/licences/${library} COPYONLY)
endforeach()
