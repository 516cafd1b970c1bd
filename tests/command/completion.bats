#!/usr/bin/env bats
# Bash completion, against the built command. CTest sets BUILD.

setup() {
  # shellcheck source=etc/completion.bash
  source "$BATS_TEST_DIRNAME/../../etc/completion.bash"
}

# offers WORD...: what Tab offers for the last word, or "files" where that is left to the shell.
offers() (
  # shellcheck disable=SC2317  # _sadvise calls it
  compopt() { COMPREPLY=(files); }
  COMP_WORDS=(sadvise "$@") COMP_CWORD=$#
  _sadvise "$BUILD/sadvise"
  printf '%s\n' "${COMPREPLY[@]}" | sort | paste -s -d ' '
)

@test "commands are completed at each level, also after options" {
  [[ $(offers imp) == import && $(offers --db jobs --json import to) == topology ]]
  [[ $(offers --db = jobs import to) == topology ]]
  [[ $(offers job) == "job jobs" && -z $(offers jobs '') ]]
}

@test "a command's options are offered with the common ones" {
  [[ $(offers place --a) == --among && $(offers place --nodes 4 --js) == --json && -z $(offers status --a) ]]
  [[ " $(offers probe -) " == *" -N "* && $(offers probe --nodel) == --nodelist ]]
}

@test "files are offered where one is wanted, and nothing for another value or after --" {
  [[ $(offers --db '') == files && $(offers --db =) == files && $(offers import links ex) == files ]]
  [[ $(offers place --traffic '') == files && -z $(offers place --nodes '') && -z $(offers probe -- --) ]]
}

@test "the command accepts every command that is offered" {
  read -ra names < <(offers '')
  ((${#names[@]} > 20))
  for name in "${names[@]}"; do "$BUILD/sadvise" "$name" --help | grep "^Usage: sadvise $name "; done
}
