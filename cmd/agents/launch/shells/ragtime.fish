# What shims.sh does, for fish.
function __ragtime_preexec --on-event fish_preexec
    set -l changed
    test "$PATH" = "$__ragtime_path"; or set changed yes
    for program in {{programs}}
        test -n "$changed"; or string match -q -- "*$program*" $argv[1]; or continue
        set -l shim {{shims}}/$program
        if set -l found (command -s $program); and test "$found" != $shim/$program
            if set -l i (contains -i -- $shim $PATH)
                set -e PATH[$i]
            end
            set -gx PATH $shim $PATH
        end
    end
    set -g __ragtime_path "$PATH"
    set -gx RAGTIME_TYPED
    test (string length -- "$argv[1]") -lt 1000; and set -gx RAGTIME_TYPED "$fish_pid $argv[1]"
end

function __ragtime_prompt --on-event fish_prompt
    contains -- {{bin}} $PATH; or set -gx PATH {{bin}} $PATH
    printf '\e]7;file://%s\a' (string escape --style=url -- $PWD)
end
