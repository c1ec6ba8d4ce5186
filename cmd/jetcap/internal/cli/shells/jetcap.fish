# Completion of jetcap in fish. In ~/.config/fish/config.fish: jetcap completion fish | source

function __jetcap_complete
    set -l words (commandline -opc)
    set -l token (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    type -q $program; or return
    set -e words[1]
    set -l lines ($program __complete $words "$token" 2>/dev/null)
    set -l flag (string match -r -- '^--[^=]*=' "$token")
    set -l value (string replace -r -- '^--[^=]*=' '' "$token")
    switch "$lines[1]"
        case files
            # After the colon of csi://0, fish would start on another file.
            string match -qr -- '^\w+:' "$value"
            or set -a lines (complete -C "__jetcap_no_such_command $value")
        case folders
            set -a lines (__fish_complete_directories "$value")
    end
    for line in $lines[2..]
        printf '%s%s\n' "$flag" $line
    end
end

complete -c jetcap -e
complete -c jetcap -f -a '(__jetcap_complete)'
