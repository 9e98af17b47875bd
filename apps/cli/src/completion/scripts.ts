// Each script hands the words up to the cursor to `forge-sync __complete`, and never evaluates them. The answer is
// a line for each candidate, with its description after a tab, or the one line that asks for the shell's file names.

export const FILES = ":files";

const bash = `_forge_sync() {
  local line
  COMPREPLY=()
  while IFS= read -r line; do
    if [[ $line == ${FILES} ]]; then return; fi
    COMPREPLY+=("$(printf %q "\${line%%$'\\t'*}")")
  done < <(forge-sync __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null)
  # The bash of macOS has no compopt, and offers files wherever there is nothing else.
  compopt +o default 2>/dev/null
}
complete -o default -F _forge_sync forge-sync
`;

const zsh = `#compdef forge-sync
_forge-sync() {
  local -a lines
  lines=(\${(f)"$(forge-sync __complete -- "\${(@Q)words[2,CURRENT-1]}" "\${(Q)PREFIX}" 2>/dev/null)"})
  if [[ $lines[1] == ${FILES} ]]; then
    compset -P 1 '--*='
    _files
  else
    lines=("\${(@)\${(@)lines//:/\\\\:}/$'\\t'/:}")
    _describe forge-sync lines
  fi
}
# From a file on fpath, this is the first Tab. Otherwise it is being sourced.
if [[ $funcstack[1] == _forge-sync ]]; then _forge-sync; else compdef _forge-sync forge-sync; fi
`;

const fish = `function __forge_sync_wants_files
    set -l words (commandline -opc)
    set -e words[1]
    set -l current (commandline -ct)
    set -g __forge_sync_lines (forge-sync __complete -- $words "$current" 2>/dev/null)
    test "$__forge_sync_lines[1]" = ${FILES}
end
complete -c forge-sync -e
complete -c forge-sync -f -n 'not __forge_sync_wants_files' -a '$__forge_sync_lines'
`;

export const SCRIPTS = { bash, zsh, fish };

export type Shell = keyof typeof SCRIPTS;
