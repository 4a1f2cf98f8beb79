# shellcheck shell=bash
# Bash's completion for limn, which `limn --complete` does the work of.

_limn() {
  local line=${COMP_LINE:0:COMP_POINT} words candidate
  # Bash's own words end at `=` and `:`.
  read -ra words <<<"$line"
  if [[ $line == *[[:space:]] ]]; then
    words+=("")
  fi
  local kept=${words[-1]%"$2"}
  COMPREPLY=()
  while IFS=$'\t' read -r candidate _; do
    COMPREPLY+=("${candidate#"$kept"}")
  done < <("$1" --complete "${words[@]:1}" 2>/dev/null)
}

complete -o default -F _limn limn
