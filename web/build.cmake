# Bundles SOURCE/src into PAGE with NPM, working in the current folder.
file(REMOVE_RECURSE src)
file(COPY ${SOURCE}/src ${SOURCE}/package.json ${SOURCE}/package-lock.json ${SOURCE}/tsconfig.json
     DESTINATION .)
if(package-lock.json IS_NEWER_THAN node_modules/.package-lock.json)
  execute_process(COMMAND ${NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
                  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endif()
execute_process(COMMAND ${NPM} run --silent build -- --outdir=${PAGE} COMMAND_ERROR_IS_FATAL ANY)

# The notices of the libraries that are in the bundle.
foreach(library devlop highlight.js lowlight preact)
  file(GLOB notice node_modules/${library}/[Ll][Ii][Cc]*)
  configure_file(${notice} ${PAGE}/licences/${library} COPYONLY)
endforeach()
