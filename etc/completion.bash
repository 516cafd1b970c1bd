# shellcheck shell=bash
# Completion for sadvise(1). Commands and options are read from --help, so they are those of the installed release.

# _sadvise_entries PROGRAM [COMMAND...]: a line for each command, option name and file argument, with its value's name.
_sadvise_entries() {
  "$@" --help 2>/dev/null | awk '
    /^[^ ]/ { section = $1 }
    /^  [^ ]/ {
      sub(/^  /, "")
      sub(/  .*/, "")
      if (section == "Positionals:") $1 = "="
      for (count = split($1, names, ","); count > 0; --count) print names[count], $2
    }'
}

_sadvise() {
  local typed=${COMP_WORDS[COMP_CWORD]} command=("${1/#\~\//$HOME/}") word name value awaited=''
  local -A options=() commands=()
  COMPREPLY=()
  # Bash makes a word of the = in --option=value.
  [[ $typed != = ]] || typed=''

  # The first word leads to the top level. A command also takes the options of those above it.
  for word in '' "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $word == -- ]]; then
      return
    elif [[ -n $awaited ]]; then
      [[ $word == = ]] || awaited=''
    elif [[ $word == -* ]]; then
      awaited=${options[$word]:-}
    elif [[ -z $word || -n ${commands[$word]+known} ]]; then
      command+=(${word:+"$word"}) commands=()
      while read -r name value; do
        if [[ $name == [-=]* ]]; then options[$name]=$value; else commands[$name]=''; fi
      done < <(_sadvise_entries "${command[@]}")
    fi
  done

  if [[ -z $awaited && $typed == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "${!options[*]}" -- "$typed")
  elif [[ ${awaited:-${options[=]:-}} =~ ^(FILE|CSV|DIR) ]]; then
    compopt -o default 2>/dev/null
  elif [[ -z $awaited ]]; then
    mapfile -t COMPREPLY < <(compgen -W "${!commands[*]}" -- "$typed")
  fi
}

complete -F _sadvise sadvise
