#compdef limn
# Zsh's completion for limn, which `limn --complete` does the work of.

local -a candidates
candidates=(${(f)"$($words[1] --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (($#candidates > 0)); then
  candidates=(${candidates/$'\t'/:})
  _describe limn candidates
else
  compset -P '--*='
  _files
fi
