# Completion of weft for fish. The program itself says what may come next.

function __weft_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l word (string unescape -- "$typed")
    set -l program (string replace --regex '^~/' $HOME/ -- $words[1])
    type --query -- $program; or return
    set -e words[1]
    set -l lines ($program --complete $words "$word" 2>/dev/null)
    set -l kind (string split ' ' -- "$lines[1]")

    if contains -- "$kind[1]" files folders
        # A command that fish does not know gets its own completion of paths.
        set -l before (string sub --length $kind[2] -- "$word")
        set -l path (string sub --start (math $kind[2] + 1) -- "$typed")
        set -l paths (complete --do-complete "__weft_no_command $path")
        test $kind[1] = folders; and set paths (string match -- '*/' $paths)
        string join \n -- "$before"$paths
    else
        string join \n -- $lines[2..-1]
    end
end

complete --command weft --no-files --arguments '(__weft_complete)'
