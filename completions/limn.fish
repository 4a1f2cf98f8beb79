# Fish's completion for limn, which `limn --complete` does the work of.

function __limn_candidates
    set --local words (commandline --current-process --tokenize --cut-at-cursor)
    set --local typed (commandline --current-token)
    $words[1] --complete $words[2..] "$typed" 2>/dev/null
end

complete --command limn --condition '__limn_candidates | string length --quiet' --no-files \
    --arguments '(__limn_candidates)'
