# shellcheck shell=bash

# holds [JQ_OPTION...] CONDITION: on the JSON of standard input. jq 1.6 alone also succeeds on no input at all.
holds() {
  local result
  result=$(jq --exit-status "$@") && [[ -n $result ]]
}
